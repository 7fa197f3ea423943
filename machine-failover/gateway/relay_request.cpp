#include <fmt/core.h>

#include <failover/base/base64.hpp>
#include <failover/base/error.hpp>
#include <machine-failover/gateway/relay_request.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {
namespace {

constexpr int relay_format = 1;
constexpr std::string_view reply_marker = "machine-failover replies: ";

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AgentRequest, method, path, body, peer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RelayRequest, node, state_dir, file, protected_ports, request)

std::string encode_relay_requests(const RelayRequests& requests) {
    return to_base64(to_text({{"format", relay_format}, {"errands", requests}}));
}

RelayRequests decode_relay_requests(std::string_view text) {
    const Json message = parse_json(from_base64(text), "the gateway's message");
    if (!message.contains("format") || message["format"] != relay_format) {
        throw InputError("machine-failover " FAILOVER_VERSION
                         " on the host cannot read the gateway's message: install one version on both");
    }
    return message.at("errands");
}

std::string encode_reply(const AgentReply& reply) {
    return fmt::format("\n{}{}\n", reply_marker, to_text({{"status", reply.status}, {"body", reply.body}}));
}

std::optional<AgentReply> find_reply(std::string_view output) {
    for (const std::string& line : split(output, '\n')) {
        if (line.starts_with(reply_marker)) {
            const Json reply = parse_json(line.substr(reply_marker.size()), "the host's reply");
            return AgentReply{reply.at("status"), reply.at("body")};
        }
    }
    return std::nullopt;
}

}  // namespace failover
