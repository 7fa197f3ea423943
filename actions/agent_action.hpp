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

// Whether the fault acts on one port, which is by default its service's.
bool takes_port(const FaultType& fault);

// Holds the call and the leases; a subclass says what it does.
class AgentAction : public Action {
public:
    AgentAction(ActionCall call, std::string_view type) : call_(std::move(call)), faults_(call_, type) {}

    Proof inject(const std::stop_token& stop) override;
    void hold() override;
    Proof heal() override { return faults_.heal(); }

protected:
    const ActionCall& call() const { return call_; }

private:
    // What to ask of each node's agent, with the nodes' addresses as they are now.
    virtual LeasedFaults::Requests requests() const = 0;
    Strings node_addresses() const;

    ActionCall call_;
    Strings addresses_;  // of every node, when the requests were last sent
    LeasedFaults faults_;
};

}  // namespace failover
