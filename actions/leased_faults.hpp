// One fault type on several nodes at once, each under a lease. Belongs to one thread.
#pragma once

#include <failover/core/action.hpp>
#include <failover/protocol/catalog.hpp>

namespace failover {

class LeasedFaults {
public:
    using Requests = std::map<std::string, FaultParameters>;  // by node

    // `call` must outlive this object.
    LeasedFaults(const ActionCall& call, std::string_view type, const Requests& requests);

    // In each proof the evidence is by node, and "reason" names the first node that is not proven.
    Proof apply(const std::stop_token& stop);
    // Throws if a lease has run out.
    void renew();
    Proof heal();

private:
    struct Lease {
        std::string node;
        FaultParameters parameters;
        bool sent = false;  // and not refused, so it may be in force
        Instant expires;
        std::string nonsense;  // the agent once answered so, which puts its other answers in doubt
    };

    Proof on_each(const std::function<Proof(Lease&)>& step);
    Proof heal_one(Lease& lease) const;
    void prepare_restarts(const std::string& node) const;

    const ActionCall& call_;
    const FaultType& type_;
    Duration term_;
    std::vector<Lease> leases_;
};

}  // namespace failover
