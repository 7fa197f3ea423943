// The agent's routes, apart from HTTP. Safe across threads and processes.
#pragma once

#include <machine-failover/host/host.hpp>

namespace failover {

// A request whose token has been checked.
struct AgentRequest {
    std::string method;
    std::string path;  // such as /v1/status
    std::string body;
    std::string peer;  // for the audit log
};

struct AgentReply {
    int status = 200;
    Json body;
};

AgentReply error_reply(int status, std::string_view message);

// Never throws.
AgentReply handle_request(const Host& host, const AgentRequest& request);

}  // namespace failover
