#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/text.hpp>
#include <machine-failover/protocol/container.hpp>

namespace failover {

SparedProbe SparedProbe::parse(const std::string& text) {
    Strings parts = split(text, '/');
    parts.resize(3);
    const SparedProbe probe{parse_number<std::uint16_t>(parts[0]).value_or(0), parts[1] == "any",
                            parse_number<std::uint8_t>(parts[2]).value_or(0)};
    if (probe.port == 0 || probe.user_agent_at > furthest_user_agent || probe.text() != text) {
        throw InputError(fmt::format("'{}' is not PORT/any, PORT/tcp or PORT/http/OFFSET", text));
    }
    return probe;
}

std::string SparedProbe::text() const {
    return user_agent_at > 0 && !whole_port ? fmt::format("{}/http/{}", port, user_agent_at)
                                            : fmt::format("{}/{}", port, whole_port ? "any" : "tcp");
}

}  // namespace failover
