// What a campaign and the agent in a container of its making agree on. docs/formats.md describes their
// stream.
#pragma once

#include <string>
#include <string_view>

namespace failover {

constexpr int agent_stream_format = 1;
// Where a Docker agent's container has the engine's socket.
constexpr std::string_view engine_socket_in_agent = "/run/engine.sock";

// One of kubelet's probes, as an item of protect.probes: "8080/any", "8080/tcp" or "8080/http/57".
struct SparedProbe {
    // nftables looks at most 255 bytes into a segment, its header included.
    static constexpr int furthest_user_agent = 208;

    // Throws InputError.
    static SparedProbe parse(const std::string& text);
    std::string text() const;

    int port = 0;
    bool whole_port = false;  // all that the node sends to the port is spared
    int user_agent_at = 0;    // of a plain HTTP probe: where that header's value begins in its request
};

}  // namespace failover
