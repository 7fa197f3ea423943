// Actions that agents carry out.
#pragma once

#include <failover/actions/leased_faults.hpp>

namespace failover {

// The action that sends `fault` to each target as it is. An action with a plan of its own starts from this
// and replaces `make`.
ActionType agent_action(const FaultType& fault);

// The call's given parameters among those that `fault` declares, with its service. `peers` may hold node
// names.
FaultParameters parameters_for(const FaultType& fault, const ActionCall& call);

// Holds the call and the leases; a subclass says what it does.
class AgentAction : public Action {
public:
    AgentAction(ActionCall call, std::string_view type, const LeasedFaults::Requests& requests)
        : call_(std::move(call)), faults_(call_, type, requests) {}

    Proof inject(const std::stop_token& stop) override { return faults_.apply(stop); }
    void hold() override { faults_.renew(); }
    Proof heal() override { return faults_.heal(); }

protected:
    const ActionCall& call() const { return call_; }

private:
    ActionCall call_;
    LeasedFaults faults_;
};

}  // namespace failover
