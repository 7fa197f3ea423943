// The host's end of a gateway: an agent for the length of one request. The watchdog that it leaves behind
// ends the leases.
#pragma once

#include <machine-failover/gateway/relay_request.hpp>
#include <machine-failover/host/fault.hpp>

namespace failover {

// Never throws. Any number of threads and processes may call it at once.
AgentReply answer_relayed(const Families& families, RelayRequest relayed);

// The agent's file that the relay keeps for a node, below its state directory.
fs::path relay_file(const fs::path& state_root, const std::string& node);

// Status 200 unless a campaign or a fault still needs the node's agent. `get` asks that agent.
AgentReply refusal_to_remove(const std::function<AgentReply(const std::string& path)>& get);

// The hidden subcommand `relay ssh "$SSH_CONNECTION"`, `relay salt MINION` or `relay command`. It reads
// requests from standard input and prints the reply to its own.
int relay_main(const Families& families, const Strings& arguments);

}  // namespace failover
