// Something answered, but not as an agent would.
#pragma once

#include <fmt/core.h>

#include <failover/agent_client/client.hpp>

namespace failover {

class AgentNonsense : public AgentUnreachable {
public:
    AgentNonsense(const AgentEndpoint& endpoint, std::string_view what)
        : AgentUnreachable(fmt::format("{} does not answer like an agent: {}", endpoint.url, what)) {}
};

}  // namespace failover
