// Requests to an agent in a container, through one `exec` that stays open. That way is past every network
// fault, and needs no port and no token. Thread-safe.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <failover/base/xml.hpp>
#include <failover/containers/line_stream.hpp>
#include <machine-failover/client/client.hpp>

namespace failover {

struct AgentEntrance {
    Command exec;  // runs the arguments that are added to it in the agent's container
    Element file;  // the agent's <configuration>
};

class AgentStream {
public:
    // Throws AgentUnreachable, or InputError if the agent has another format.
    AgentStream(const AgentEntrance& entrance, const CallLimit& limit);

    bool is_open() const { return open_; }
    // As an AgentCarrier.
    AgentAnswer ask(const std::string& method, const std::string& route, const Json& body,
                    const CallLimit& limit);

private:
    // The caller holds the mutex.
    bool send(std::int64_t id, const std::string& method, const std::string& route, const Json& body);
    bool take(const std::optional<std::string>& line);
    void listen(const std::stop_token& done);

    LineStream lines_;
    std::atomic<bool> open_ = true;
    std::mutex mutex_;  // guards the rest, and sending
    std::condition_variable_any answered_;
    std::int64_t last_id_ = 0;
    std::map<std::int64_t, std::optional<AgentAnswer>> awaited_;
    std::optional<Instant> silent_since_;  // while it owes an answer
    std::jthread listener_;
};

}  // namespace failover
