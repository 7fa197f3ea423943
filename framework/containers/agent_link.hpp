// The way to one agent's container, which may end and be replaced at any time. A fault that the new agent
// does not know is reported as lapsed, and never as healed. Thread-safe.
#pragma once

#include <set>

#include <failover/containers/agent_stream.hpp>

namespace failover {

// There is nothing to put an agent into, since the pod or the server's container has ended.
class NoPlaceForAgent : public AgentUnreachable {
public:
    using AgentUnreachable::AgentUnreachable;
};

// A request with its route taken apart.
struct AgentCall {
    std::string method;
    std::string route;
    Json body;
    CallLimit limit;

    bool is(std::string_view a_method, std::string_view a_route) const {
        return method == a_method && route == a_route;
    }
    // The ID in /faults/ID, or empty.
    std::string fault() const {
        return route.starts_with("/faults/") ? route.substr(route.rfind('/') + 1) : "";
    }
    bool applies_fault() const { return !fault().empty() && body.contains("type"); }
};

AgentAnswer refusal(int status, const std::string& message);
AgentAnswer proof_answer(const Proof& proof);

class AgentLink {
public:
    // Makes sure that the agent's container runs. Throws AgentUnreachable, ToolFailed or InputError.
    using Preparer = std::function<AgentEntrance(const CallLimit&)>;

    explicit AgentLink(Preparer prepare) : prepare_(std::move(prepare)) {}

    // Null unless it is open.
    std::shared_ptr<AgentStream> present() const;
    // Both open the stream if need be, and throw as the Preparer does.
    std::shared_ptr<AgentStream> open(const CallLimit& limit);
    AgentAnswer ask(const AgentCall& call);

private:
    AgentAnswer follow_up(const AgentCall& call);

    Preparer prepare_;
    std::mutex opening_;
    mutable std::mutex mutex_;  // guards the rest
    std::shared_ptr<AgentStream> stream_;
    std::set<std::string> in_force_;  // faults that were applied through this link
};

}  // namespace failover
