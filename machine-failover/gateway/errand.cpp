#include <fmt/core.h>

#include <failover/base/base64.hpp>
#include <failover/base/error.hpp>
#include <failover/gateway/errand.hpp>
#include <failover/protocol/gateway.hpp>

namespace failover {
namespace {

constexpr int errand_format = 1;
constexpr std::string_view reply_marker = "machine-failover replies: ";

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AgentRequest, method, path, body, peer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Errand, node, state_dir, file, protected_ports, request)

std::string encode_errands(const Errands& errands) {
    return to_base64(to_text({{"format", errand_format}, {"errands", errands}}));
}

Errands decode_errands(std::string_view text) {
    const Json message = parse_json(from_base64(text), "the gateway's message");
    if (!message.contains("format") || message["format"] != errand_format) {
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
