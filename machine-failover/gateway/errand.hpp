// What passes between a gateway and the one-shot `machine-failover relay` on a host. A request travels only
// as data on standard input, never on a command line.
#pragma once

#include <failover/agent/routes.hpp>

namespace failover {

// One request, with all that the host must know to act as the node's agent.
struct Errand {
    std::string node;
    std::string state_dir;  // remote.state.dir; may be empty
    Element file;           // the agent's <configuration>, without state.dir and protect.ports
    Strings protected_ports;
    AgentRequest request;
};

// By minion id. SSH has one errand, under the empty name.
using Errands = std::map<std::string, Errand>;

// One line of base64, which Salt's argument parser leaves alone.
std::string encode_errands(const Errands& errands);
// Throws InputError, also for another format than this program's.
Errands decode_errands(std::string_view text);

std::string encode_reply(const AgentReply& reply);
// Finds the reply among whatever else the host printed, such as a login script's greeting.
std::optional<AgentReply> find_reply(std::string_view output);

}  // namespace failover
