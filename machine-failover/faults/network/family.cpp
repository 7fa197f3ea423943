#include <machine-failover/faults/network/family.hpp>
#include <machine-failover/faults/network/faults.hpp>
#include <machine-failover/faults/network/support.hpp>
#include <machine-failover/faults/network/table.hpp>
#include <machine-failover/host/namespaces.hpp>

namespace failover {
namespace {

// A container's agent is the only one in its network, and its ledger ends with it. So a table that a new
// agent finds there is a dead one's.
void remove_orphaned_tables(const Host& host) {
    if (!host.settings().flag("network.exclusive") || !network::table_obstacle().empty() ||
        !host.ledger().in_force().empty()) {
        return;
    }
    const auto remove_all = [] { std::ranges::for_each(network::Table::all(), &network::Table::remove); };
    remove_all();
    for (const HostService* service : host.services()) {
        const std::optional<ProcessId> main = service->main_process();
        if (const Descriptor network = main ? open_network_of(main->pid) : Descriptor()) {
            run_in_network(network, remove_all);
        }
    }
}

}  // namespace

Family network_family() {
    return {.faults =
                {
                    {"Partition", network::make_partition()},
                    {"NetworkDown", network::make_network_down()},
                    {"BlockPort", network::make_block_port()},
                    {"NetworkFlap", network::make_flap()},
                    {"DnsFailure", network::make_dns_failure()},
                    {"ResetConnections", network::make_reset()},
                    {"NetworkDelay", network::make_delay()},
                    {"NetworkLoss", network::make_loss()},
                    {"NetworkDuplicate", network::make_duplicate()},
                    {"NetworkReorder", network::make_reorder()},
                    {"NetworkCorrupt", network::make_corrupt()},
                    {"NetworkBandwidth", network::make_bandwidth()},
                },
            .settings = network::KubeletProbes::settings() +
                        Declarations{{"network.exclusive", SettingType::boolean, "false"}},
            .prepare = remove_orphaned_tables};
}

}  // namespace failover
