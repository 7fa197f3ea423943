// Something answered, but not as an agent would.
#pragma once

#include <fmt/core.h>

#include <machine-failover/client/client.hpp>

namespace failover {

class GarbledAnswer : public AgentUnreachable {
public:
    GarbledAnswer(const AgentEndpoint& endpoint, std::string_view what)
        : AgentUnreachable(fmt::format("{} does not answer like an agent: {}", endpoint.url, what)) {}
};

}  // namespace failover
