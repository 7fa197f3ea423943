#include <cmath>
#include <future>

#include <fmt/core.h>

#include <machine-failover/faults/network/support.hpp>
#include <machine-failover/faults/network/table_fault.hpp>
#include <machine-failover/host/namespaces.hpp>

namespace failover::network {
namespace {

constexpr int record_format = 1;

constexpr const char* left_network = "the service has restarted in another network namespace";
constexpr const char* network_gone = "its network namespace no longer exists";
constexpr const char* helper_died = "the helper process died before the fault was healed";

// With no peers named the rules match any address, so probes use one that can never leave the node. It looks
// at the calling thread's network namespace.
std::vector<Address> peers_to_probe(const Traffic& traffic, bool every_peer) {
    if (traffic.peers.empty()) {
        return {*Address::parse("127.0.0.1")};
    }
    // A node with no address of a peer's family has no such traffic, and cannot send such a probe.
    const std::vector<Address> own = own_addresses();
    std::vector<Address> peers = traffic.peers;
    std::erase_if(peers, [&](const Address& peer) {
        return contains(own, peer) || std::ranges::find(own, peer.family(), &Address::family) == own.end();
    });
    if (peers.empty()) {
        peers = traffic.peers;
    }
    return every_peer ? peers : std::vector{peers.front()};
}

std::uint16_t port_to_probe(const Traffic& traffic) {
    return traffic.ports.empty() ? 0 : traffic.ports.front();
}

// When any table leaves the namespace, the kernel empties every packet queue there. So if another fault heals
// at this moment, held probes are lost, and the measurement is made again.
Proof observe_undisturbed(const std::function<Proof()>& observe) {
    Proof proof = observe();
    for (int repeats = 0; repeats < 2 && !proof.proven && proof.evidence.at("missing") != 0; ++repeats) {
        proof = observe();
    }
    return proof;
}

// The lease counts from the end of the measurements, so this extends the kernel's while they last.
class LeaseWhileApplying {
public:
    // Its thread inherits the caller's network namespace.
    LeaseWhileApplying(const Table& table, Duration lease)
        : work_(std::async(std::launch::async, [&table, lease, stop = stop_.get_token()] {
              while (sleep_for(kernel_lease_margin / 4, stop)) {
                  table.extend_lease(lease);
              }
          })) {}
    LeaseWhileApplying(const LeaseWhileApplying&) = delete;
    LeaseWhileApplying& operator=(const LeaseWhileApplying&) = delete;
    ~LeaseWhileApplying() { stop_.request_stop(); }

private:
    std::stop_source stop_;
    std::future<void> work_;  // a failure of it shows at the first renewal
};

// Orders a renewal against another one and against the heal.
NamedLock lock_table(const Injection& injection, const Table& table) {
    return injection.host().lock("the table " + table.name());
}

// Why the table no longer does its work, or empty.
std::string table_lapse(const Table& table, const Json& record) {
    if (!table.packets_affected()) {
        return "the table was gone before the fault was healed";
    }
    if (!table.has_rules()) {
        return "something else removed the table's rules";
    }
    const bool expired = record.value("kernel_lease", false) && !table.has_lease();
    return expired ? "the kernel ended the fault when its lease ran out" : "";
}

// An entry with no site does not say in which namespace its agent ran, but a table's name is unique.
Descriptor network_with(const Table& table) {
    const VisibleNetworks visible = visible_networks();
    for (const auto& [inode, path] : visible.paths) {
        Descriptor network = visible.open(inode);
        bool found = false;
        try {
            if (network && inode != own_namespace("net")) {
                run_in_network(network, [&] { found = table.packets_affected().has_value(); });
            }
        } catch (const std::system_error&) {
            continue;  // the agent, being the same user, cannot have made a table there either
        }
        if (found) {
            return network;
        }
    }
    return {};
}

Proof remove_and_observe(const Table& table, const Json& record) {
    Proof proof{.evidence = record.value("helper_evidence", Json::object())};
    proof.evidence["table"] = table.name();
    if (const std::string lapse = table_lapse(table, record); !lapse.empty()) {
        proof.evidence["lapsed"] = lapse;
    }
    if (const auto packets = table.packets_affected()) {
        proof.evidence["packets_affected"] = *packets;
        if (const auto contact = table.contact()) {
            proof.evidence["contact"] = *contact;
        }
        table.remove();
    }
    proof.proven = !table.packets_affected();
    for (const Direction direction : {Direction::in, Direction::out}) {
        const ProbePath path{Address::parse(record.at("probe_peer").get<std::string>()).value(),
                             record.at("probe_port"), table.probe_tag(direction)};
        const ProbeResult result = send_probes(path, {.count = 4});
        proof.evidence["probes_arrived"][to_string(direction)] = result.arrivals.size();
        // If no probe at all can pass, the table's absence must do, or else this would never count as healed.
        proof.proven = proof.proven && (result.missing == 0 || !result.control_arrived);
    }
    if (!proof.proven) {
        proof.evidence["reason"] = "the table is still in force";
    }
    return proof;
}

}  // namespace

std::string TableFault::obstacle(const Host& /*host*/, const HostService* /*service*/) const {
    return table_obstacle();
}

Json TableFault::plan(const Injection& injection) const {
    const Traffic chosen = traffic(injection);
    std::string probe_peer;
    within_network(injection, [&] {
        refuse_exempt_targets(chosen);
        probe_peer = peers_to_probe(chosen, false).front().text();
    });
    return {{"format", record_format},
            {"table", Table::with_fresh_name().name()},
            {"kernel_lease", true},
            {"probe_peer", probe_peer},
            {"probe_port", port_to_probe(chosen)}};
}

Proof TableFault::apply(Injection& injection) const {
    const Table table = table_of(injection);
    const Traffic chosen = traffic(injection);
    install(injection, table, chosen);

    Proof whole{.proven = true, .evidence = {{"table", table.name()}}};
    const auto observe_path = [&](const Address& peer, Direction direction) {
        const ProbePath path{peer, port_to_probe(chosen), table.probe_tag(direction)};
        Proof part = observe_undisturbed([&] { return observe(injection.params(), path); });
        if (!part.proven) {
            whole.proven = false;
            whole.evidence["reason"] = part.evidence["reason"];
            part.evidence.erase("reason");
        }
        part.evidence["peer"] = chosen.peers.empty() ? "all" : peer.text();
        part.evidence["direction"] = to_string(direction);
        whole.evidence["probes"].push_back(std::move(part.evidence));
    };
    within_network(injection, [&] {
        const LeaseWhileApplying lease(table, injection.entry().lease_left);
        for (const Address& peer : peers_to_probe(chosen, observes_every_peer())) {
            for (const Direction direction : chosen.directions) {
                if (whole.proven) {
                    observe_path(peer, direction);
                }
            }
        }
    });
    return whole;
}

std::string TableFault::renew(const Injection& injection, Duration lease) const {
    const Table table = table_of(injection);
    std::string lapse;
    const bool found = injection.in_network([&] {
        const NamedLock exclusive = lock_table(injection, table);
        lapse = table_lapse(table, injection.record());
        if (lapse.empty() && injection.record().value("kernel_lease", false)) {
            table.extend_lease(lease);
        }
    });
    if (injection.has_left_network()) {
        return left_network;
    }
    if (!found) {
        return injection.is_container_held_down() ? "" : network_gone;
    }
    const bool helped = std::ranges::all_of(injection.host().ledger().helpers(injection.id()), is_alive);
    return lapse.empty() && !helped ? helper_died : lapse;
}

Proof TableFault::undo(Injection& injection) const {
    const Table table = table_of(injection);
    Proof proof{.proven = true, .evidence = {{"namespace_gone", true}}};
    const auto remove = [&] {
        const NamedLock exclusive = lock_table(injection, table);
        proof = remove_and_observe(table, injection.reload());
    };
    const bool lost =
        injection.entry().site.empty() && injection.entry().network == 0 && !table.packets_affected();
    if (const Descriptor network = lost ? network_with(table) : Descriptor()) {
        run_in_network(network, remove);
    } else if (!injection.in_network(remove) && !injection.is_container_held_down()) {
        proof.evidence["lapsed"] = network_gone;
    }
    if (injection.has_left_network()) {
        proof.evidence["lapsed"] = left_network;
    }
    return proof;
}

void TableFault::run_helper(Injection& injection, Helper& helper) const {
    const auto leave_evidence = [&](const Json& evidence) {
        Json record = injection.record();
        record["helper_evidence"] = evidence;
        injection.save(std::move(record));
    };
    // This stands unless the helper lives to replace it.
    leave_evidence({{"lapsed", helper_died}});
    within_network(injection, [&] { leave_evidence(help(injection, helper)); });
}

Table table_of(const Injection& injection) {
    return Table(injection.record().at("table").get<std::string>());
}

void within_network(const Injection& injection, const std::function<void()>& work) {
    if (!injection.in_network(work)) {
        throw Conflict("the service's network namespace no longer exists");
    }
}

Proof probe_proof(const ProbeResult& result, bool seen, Json evidence, std::string_view otherwise) {
    evidence["sent"] = result.sent;
    evidence["missing"] = result.missing;
    if (!result.control_arrived) {
        evidence["reason"] =
            "no probe can pass: the loopback interface is down, lacks this address family or is filtered";
    } else if (!seen) {
        evidence["reason"] = otherwise;
    }
    return {.proven = seen && result.control_arrived, .evidence = std::move(evidence)};
}

Proof observe_cut(const ProbePath& path) {
    const ProbeResult result = send_probes(path, {});
    return probe_proof(result, result.missing == 1, Json::object(), "a probe got through");
}

Proof observe_share(const ProbePath& path, double percent, ProbeBurst burst, const std::string& struck,
                    const std::function<std::size_t(const ProbeResult&)>& count) {
    // With 25 expected and six standard deviations allowed, a sound fault fails less than once in a million.
    const double share = percent / 100;
    const double probes = std::max(100.0, std::ceil(25 / share));
    const double expected = probes * share;
    const double allowed = 6 * std::sqrt(expected * (1 - share)) + 3;

    burst.count = static_cast<std::size_t>(probes);
    const ProbeResult result = send_probes(path, burst);
    const std::size_t found = count(result);
    return probe_proof(result, found > 0 && std::abs(static_cast<double>(found) - expected) <= allowed,
                       {{struck, found}},
                       fmt::format("{} of {} probes were {}, not about {}%", found, probes, struck, percent));
}

}  // namespace failover::network
