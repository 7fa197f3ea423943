// One fault type on several nodes at once, each under a lease. Belongs to one thread.
#pragma once

#include <span>

#include <failover/actions/lease_keeper.hpp>
#include <machine-failover/protocol/catalog.hpp>

namespace failover {

class LeasedFaults {
public:
    using Requests = std::map<std::string, FaultParameters>;  // by node

    // `call` must outlive this object.
    LeasedFaults(const ActionCall& call, std::string_view type);

    // In each proof the evidence is by node, and "reason" names the first node that is not proven. "contact"
    // is the sum of the nodes' counts, and "refused" says that the state of every node ruled the fault out.
    // A later call adds the requests that differ from the earlier ones, which stay in force.
    Proof apply(const Requests& requests, const std::stop_token& stop);
    // Throws if the fault has ended on some node. The leases hold whether or not this is called.
    void renew();
    Proof heal();

private:
    struct Lease {
        std::string node;
        FaultParameters parameters;
        std::string id;
        bool sent = false;                    // and not refused, so it may be in force
        bool conflict = false;                // refused because of the node's present state
        std::unique_ptr<LeaseKeeper> keeper;  // while it is in force
    };

    static Proof on_each(std::span<Lease> leases, const std::function<Proof(Lease&)>& step);
    Proof apply_one(Lease& lease, const std::stop_token& stop) const;
    Proof heal_one(Lease& lease) const;
    void prepare_restarts(const std::string& node) const;

    const ActionCall& call_;
    const FaultType& type_;
    Duration term_;
    std::vector<Lease> leases_;
};

}  // namespace failover
