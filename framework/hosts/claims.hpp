// One campaign's claims on the agents of a cluster, which keep other campaigns off. It renews them in a
// thread of its own, and releases them on destruction.
#pragma once

#include <thread>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/hosts/agent_cluster.hpp>

namespace failover {

// An agent's refusal means that the configuration is wrong. Its silence is an error of the harness.
template <typename Request>
auto ask_agent(const std::string& node, const Request& request) {
    try {
        return request();
    } catch (const AgentRefused& error) {
        throw InputError(fmt::format("the agent on {} refuses: {}", node, error.what()));
    } catch (const AgentError& error) {
        throw AgentUnreachable(fmt::format("cannot reach the agent on {}: {}", node, error.what()));
    }
}

class Claims {
public:
    // `agents` must outlive this object. `patience` bounds the wait for each release.
    Claims(const Agents& agents, Duration lease, Duration patience);
    Claims(const Claims&) = delete;
    Claims& operator=(const Claims&) = delete;
    ~Claims();

    // Throws InputError if another campaign has a node, and ServiceNotReady if a fault is in force on one.
    void take(const CallLimit& limit) const;

private:
    void keep(const std::stop_token& done) const;

    const Agents& agents_;
    Duration lease_;
    Duration patience_;
    std::jthread keeper_;
};

}  // namespace failover
