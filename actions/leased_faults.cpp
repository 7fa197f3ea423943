#include <fmt/core.h>

#include <failover/actions/leased_faults.hpp>
#include <failover/base/parallel.hpp>
#include <failover/core/cluster.hpp>
#include <machine-failover/client/garbled_answer.hpp>

namespace failover {

LeasedFaults::LeasedFaults(const ActionCall& call, std::string_view type)
    : call_(call), type_(fault_type(type)), term_(call.context.settings.duration("action.lease")) {}

Proof LeasedFaults::on_each(std::span<Lease> leases, const std::function<Proof(Lease&)>& step) {
    const std::vector<Proof> proofs = map_in_parallel(leases, [&](Lease& lease) {
        try {
            return step(lease);
        } catch (const AgentError& error) {
            return Proof{false, {{"reason", error.what()}}};
        }
    });
    Proof all{.proven = true};
    for (std::size_t index = 0; index < proofs.size(); ++index) {
        const std::string& node = leases[index].node;
        all.evidence["nodes"][node] = proofs[index].evidence;
        if (proofs[index].evidence.contains("lapsed")) {
            all.evidence["lapsed"] = fmt::format("{}: {}", node, proofs[index].evidence.value("lapsed", ""));
        }
        if (const Json count = proofs[index].evidence.value("contact", Json()); count.is_number_integer()) {
            all.evidence["contact"] =
                all.evidence.value<std::int64_t>("contact", 0) + count.get<std::int64_t>();
        }
        if (const Json lasted = proofs[index].evidence.value("in_force_ms", Json());
            lasted.is_number_integer()) {
            all.evidence["in_force_ms"][node] = lasted;
        }
        if (!proofs[index].proven && std::exchange(all.proven, false)) {
            all.evidence["reason"] = fmt::format("{}: {}", node, proofs[index].reason());
        }
    }
    return all;
}

Proof LeasedFaults::apply_one(Lease& lease, const std::stop_token& stop) const {
    constexpr int conflict_status = 409;
    lease.sent = true;
    try {
        Proof proof = call_.context.cluster->agent(lease.node)
                          ->apply({lease.id, type_.name, term_, lease.parameters}, {call_.timeout, stop});
        if (type_.fault_class != FaultClass::one_shot) {
            lease.keeper = std::make_unique<LeaseKeeper>(call_, lease.id, type_.name, lease.node);
        }
        return proof;
    } catch (const AgentRefused& refusal) {
        lease.sent = false;
        lease.conflict = refusal.status() == conflict_status;
        throw;
    }
}

Proof LeasedFaults::apply(const Requests& requests, const std::stop_token& stop) {
    const std::size_t earlier = leases_.size();
    for (const auto& request : requests) {
        if (std::ranges::none_of(leases_, [&](const Lease& lease) {
                return lease.node == request.first && lease.parameters == request.second;
            })) {
            leases_.push_back({request.first, request.second,
                               earlier == 0 ? call_.id : fmt::format("{}-{}", call_.id, earlier)});
        }
    }
    Proof applied =
        on_each(std::span(leases_).subspan(earlier), [&](Lease& lease) { return apply_one(lease, stop); });
    if (!applied.proven && std::ranges::all_of(leases_, &Lease::conflict)) {
        applied.evidence["refused"] = true;
    }
    return applied;
}

void LeasedFaults::renew() {
    map_in_parallel(leases_, [](const Lease& lease) {
        if (lease.keeper) {
            lease.keeper->renew_now();
        }
    });
    for (const Lease& lease : leases_) {
        if (const std::string lapse = lease.keeper ? lease.keeper->lapse() : ""; !lapse.empty()) {
            throw std::runtime_error(fmt::format("it ended too early on {}: {}", lease.node, lapse));
        }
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
    // An agent that once gave a garbled answer puts its other answers in doubt.
    std::string doubt = lease.keeper ? lease.keeper->stop() : "";
    if (doubt.empty() && lease.keeper) {
        doubt = lease.keeper->lapse();
    }
    lease.keeper.reset();
    const Instant deadline = Clock::now() + call_.timeout;
    while (true) {
        try {
            Proof healed = agent.heal(lease.id, {call_.timeout});
            if (!doubt.empty()) {
                healed.evidence["lapsed"] = doubt;
            }
            return healed;
        } catch (const AgentUnreachable& error) {
            if (dynamic_cast<const GarbledAnswer*>(&error) != nullptr) {
                doubt = error.what();
            }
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
    // If the fault itself restarts the service, a <rejoin> would meet a running server.
    if (type_.fault_class == FaultClass::down && !type_.restarts_service) {
        try {
            map_in_parallel(leases_, [this](const Lease& lease) {
                if (lease.sent) {
                    prepare_restarts(lease.node);
                }
            });
        } catch (const std::exception& error) {
            unprepared = error.what();
        }
    }
    Proof healed = on_each(leases_, [this](Lease& lease) {
        return lease.sent ? heal_one(lease) : Proof{true, {{"applied", false}}};
    });
    if (healed.proven && !unprepared.empty()) {
        healed.proven = false;
        healed.evidence["reason"] = unprepared;
    }
    return healed;
}

}  // namespace failover
