// The configuration of one lab node's agent.
#pragma once

#include <failover/lab/blueprint.hpp>

namespace failover {

fs::path service_log(const fs::path& run_dir, const std::string& node, const std::string& service);

// Writes it, with its token, and returns its path.
fs::path write_agent_file(const Blueprint& blueprint, const Node& node, const std::string& token,
                          const std::string& volume_size, const fs::path& run_dir);

}  // namespace failover
