// The agents' ephemeral containers. A pod has one for its network, which outlives the servers' restarts, and
// one in the process namespace of each server, which ends with that server. Thread-safe.
#pragma once

#include <failover/containers/agent_link.hpp>
#include <failover/containers/kubernetes/pod_watch.hpp>

namespace failover {

// `target` is the server's container, or empty for the agent of the pod's network.
class EphemeralAgents {
public:
    // `layout` and `watch` must outlive this object.
    EphemeralAgents(const PodLayout& layout, const PodWatch& watch, std::string image);

    // Finds a running agent, or else adds one, and returns the command that enters it. Throws as an
    // AgentLink::Preparer; the message of an InputError has the remedy.
    Command ensure(const std::string& node, const std::string& target, const CallLimit& limit);

    // The name of the one that ensure() would reuse, or empty.
    static std::string running(const Pod& pod, const std::string& target);
    // Whether the pod has ever had one.
    static bool has_had(const Pod& pod, const std::string& target);
    // Whether the running one has another image, or lacks capabilities that it could now have.
    bool is_outdated(const Pod& pod, const std::string& target);

    // Why the cluster admits no agent with capabilities, and what would allow it. Empty if it does.
    std::string admission_refusal() const;

private:
    Json describe(const Pod& pod, const std::string& target, bool capable) const;
    // Returns false if the capabilities were refused.
    bool submit(const Pod& pod, const Json& container, bool dry_run);
    std::string add(const Pod& pod, const std::string& target);
    PodPointer place_for(const std::string& node, const std::string& target) const;
    bool has_started(const Pod& pod, const std::string& name) const;

    const PodLayout& layout_;
    const PodWatch& watch_;
    std::string image_;
    mutable std::mutex mutex_;
    std::string admission_refusal_;
};

}  // namespace failover
