#include <fmt/core.h>

#include <failover/actions/leased_faults.hpp>
#include <failover/agent_client/nonsense.hpp>
#include <failover/base/parallel.hpp>
#include <failover/core/cluster.hpp>

namespace failover {
namespace {

void keep_if_nonsense(const AgentUnreachable& error, std::string& kept) {
    if (dynamic_cast<const AgentNonsense*>(&error) != nullptr) {
        kept = error.what();
    }
}

}  // namespace

LeasedFaults::LeasedFaults(const ActionCall& call, std::string_view type, const Requests& requests)
    : call_(call), type_(fault_type(type)), term_(call.context.settings.duration("action.lease")) {
    for (const auto& [node, parameters] : requests) {
        leases_.push_back({node, parameters});
    }
}

Proof LeasedFaults::on_each(const std::function<Proof(Lease&)>& step) {
    const std::vector<Proof> proofs = map_in_parallel(leases_, [&](Lease& lease) {
        try {
            return step(lease);
        } catch (const AgentError& error) {
            return Proof{false, {{"reason", error.what()}}};
        }
    });
    Proof all{.proven = true};
    for (std::size_t index = 0; index < proofs.size(); ++index) {
        const std::string& node = leases_[index].node;
        all.evidence["nodes"][node] = proofs[index].evidence;
        if (proofs[index].evidence.contains("lapsed")) {
            all.evidence["lapsed"] = fmt::format("{}: {}", node, proofs[index].evidence.value("lapsed", ""));
        }
        if (!proofs[index].proven && std::exchange(all.proven, false)) {
            all.evidence["reason"] = fmt::format("{}: {}", node, proofs[index].reason());
        }
    }
    return all;
}

Proof LeasedFaults::apply(const std::stop_token& stop) {
    return on_each([&](Lease& lease) {
        lease.sent = true;
        try {
            Proof proof = call_.context.cluster->agent(lease.node)
                              ->apply({call_.id, type_.name, term_, lease.parameters}, {call_.timeout, stop});
            lease.expires = Clock::now() + term_;
            return proof;
        } catch (const AgentRefused&) {
            lease.sent = false;
            throw;
        }
    });
}

void LeasedFaults::renew() {
    const Proof renewed = on_each([&](Lease& lease) {
        const Instant asked = Clock::now();
        try {
            call_.context.cluster->agent(lease.node)->renew(call_.id, term_, {term_ / 2});
            lease.expires = asked + term_;
        } catch (const AgentUnreachable& error) {
            keep_if_nonsense(error, lease.nonsense);
            // The fault stays while its lease does, and the agent may be back by the next renewal.
            if (Clock::now() >= lease.expires) {
                throw;
            }
            call_.context.events.note(
                fmt::format("{} on {} was not renewed: {}", type_.name, lease.node, error.what()));
        }
        return Proof{.proven = true};
    });
    if (!renewed.proven) {
        throw std::runtime_error("it ended too early on " + renewed.reason());
    }
}

void LeasedFaults::prepare_restarts(const std::string& node) const {
    for (const Service& service : call_.context.topology.services) {
        const bool was_down = type_.service != ServiceUse::required || service.name == call_.service;
        if (was_down && contains(service.nodes, node)) {
            call_.context.cluster->prepare_restart(service.name, node, call_.leader);
        }
    }
}

Proof LeasedFaults::heal_one(Lease& lease) const {
    const AgentClient& agent = *call_.context.cluster->agent(lease.node);
    const Instant deadline = Clock::now() + call_.timeout;
    while (true) {
        try {
            Proof healed = agent.heal(call_.id, {call_.timeout});
            if (!lease.nonsense.empty()) {
                healed.evidence["lapsed"] = lease.nonsense;
            }
            return healed;
        } catch (const AgentUnreachable& error) {
            keep_if_nonsense(error, lease.nonsense);
            if (Clock::now() >= deadline) {
                throw AgentUnreachable(fmt::format("{}; the fault's lease of {} ends it on the node",
                                                   error.what(), format_duration(term_)));
            }
            sleep_for(200ms);
        }
    }
}

Proof LeasedFaults::heal() {
    std::string unprepared;
    if (type_.fault_class == FaultClass::down) {
        auto prepared = std::async(std::launch::async, [this] {
            map_in_parallel(leases_, [this](const Lease& lease) {
                if (lease.sent) {
                    prepare_restarts(lease.node);
                }
            });
        });
        try {
            // A lease that ran out meanwhile would start the service before it is prepared.
            while (prepared.wait_for(1s) != std::future_status::ready) {
                renew();
            }
            prepared.get();
        } catch (const std::exception& error) {
            unprepared = error.what();
        }
    }
    Proof healed = on_each(
        [this](Lease& lease) { return lease.sent ? heal_one(lease) : Proof{true, {{"applied", false}}}; });
    if (healed.proven && !unprepared.empty()) {
        healed.proven = false;
        healed.evidence["reason"] = unprepared;
    }
    return healed;
}

}  // namespace failover
