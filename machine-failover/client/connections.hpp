// HTTP exchanges with one agent, over connections that are kept for reuse. Thread-safe.
#pragma once

#include <mutex>

#include <machine-failover/client/client.hpp>

namespace failover {

class AgentConnections {
public:
    struct Response {
        int status = 0;
        std::string body;
    };

    // `endpoint` must outlive this object.
    explicit AgentConnections(const AgentEndpoint& endpoint);
    ~AgentConnections();

    // Throws AgentUnreachable if no whole answer arrives.
    Response exchange(const std::string& method, const std::string& route, const std::string& body,
                      const CallLimit& limit);

private:
    class Connection;

    const AgentEndpoint& endpoint_;
    std::string prefix_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace failover
