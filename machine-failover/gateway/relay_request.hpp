// What passes between a gateway and the one-shot `machine-failover relay` on a host. A request travels only
// as data on standard input, never on a command line.
#pragma once

#include <machine-failover/agent/routes.hpp>

namespace failover {

// One request, with all that the host must know to act as the node's agent.
struct RelayRequest {
    std::string node;
    std::string state_dir;  // remote.state.dir; may be empty
    Element file;           // the agent's <configuration>, without state.dir and protect.ports
    Strings protected_ports;
    AgentRequest request;
};

// By minion id. SSH has one request, under the empty name.
using RelayRequests = std::map<std::string, RelayRequest>;

// One line of base64, which Salt's argument parser leaves alone.
std::string encode_relay_requests(const RelayRequests& requests);
// Throws InputError, also for another format than this program's.
RelayRequests decode_relay_requests(std::string_view text);

std::string encode_reply(const AgentReply& reply);
// Finds the reply among whatever else the host printed, such as a login script's greeting.
std::optional<AgentReply> find_reply(std::string_view output);

}  // namespace failover
