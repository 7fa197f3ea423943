#include <machine-failover/faults/network/family.hpp>
#include <machine-failover/faults/network/faults.hpp>

namespace failover {

Family network_family() {
    return {.faults = {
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
            }};
}

}  // namespace failover
