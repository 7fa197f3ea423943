// The commands of machine-failover. Each returns its exit status, or throws.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

constexpr int bad_input_status = 3;
constexpr int broken_status = 4;

// Everything that this build of the agent can do.
const Families& all_families();

int serve_command(const fs::path& config);
int heal_command(const fs::path& config);

// Heals every fault in force, and says what became of each on standard output.
int heal_and_report(const Host& host, std::string_view by);

}  // namespace failover
