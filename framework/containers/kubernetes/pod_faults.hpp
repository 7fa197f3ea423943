// Stands for one node's agent. It passes each fault to the agent of the pod's network or of a server's
// processes, and proves a kill by kubelet's account, since that ends the agent too. Thread-safe.
#pragma once

#include <failover/containers/kubernetes/ephemeral.hpp>

namespace failover {

class PodFaults {
public:
    // What the nodes of a cluster share. It must outlive them.
    struct Shared {
        const PodLayout& layout;
        const PodWatch& watch;
        EphemeralAgents& agents;
        std::function<Element(const Pod&, const PodNode&)> network_file;
        std::function<void(const std::string&)> note;
        std::function<std::stop_token()> abort;
    };

    PodFaults(const Shared& shared, std::string node);

    // Starts or finds the node's agents, in the place of outdated ones, and asks what they can do.
    void bring_agents(const CallLimit& limit);
    // Starts again those that have ended, so that the next fault need not wait. Never throws.
    void revive_agents(const CallLimit& limit);

    // Any request but the node's status.
    AgentAnswer answer(const AgentCall& call);
    // Without services.
    AgentStatus status(const CallLimit& limit) const;
    // Whether that run of a container was ended by a kill.
    bool has_killed(const std::string& run) const;

private:
    struct InForce {
        std::string container;  // empty for a fault on the network
        const FaultType* type = nullptr;
        std::string run;  // of that container, when the fault began
        Instant applied = Clock::now();
    };

    const PodNode& layout() const { return shared_.layout.nodes.at(node_); }
    ContainerRun run_of(const std::string& container) const;
    void retire_if_outdated(const std::string& target, const CallLimit& limit);
    AgentAnswer apply(const AgentCall& call);
    AgentAnswer kill(const AgentCall& call, const InForce& fault);
    AgentAnswer follow_up(const AgentCall& call);
    bool has_exited_of(const InForce& fault, Duration patience) const;
    void await_restarts() const;
    void end_other_agents(const AgentCall& removal);
    AgentAnswer ask_all(const AgentCall& call);

    const Shared& shared_;
    std::string node_;
    std::map<std::string, AgentLink> links_;  // by target container; the network's has the empty name
    mutable std::mutex mutex_;                // guards the rest
    std::vector<FaultAvailability> available_;
    std::map<std::string, InForce> faults_;  // by id
    std::set<std::string> killed_;
};

}  // namespace failover
