#include <fmt/core.h>

#include <machine-failover/agent/leases.hpp>
#include <machine-failover/gateway/commands.hpp>

#include "commands.hpp"

namespace failover {

int heal_and_report(const Host& host, std::string_view by) {
    int status = 0;
    const std::vector<LedgerEntry> entries = heal_all_faults(host, by);
    for (const LedgerEntry& entry : entries) {
        fmt::print("{} {} {}: {}\n", entry.healed.proven ? "healed" : "NOT HEALED", entry.type, entry.id,
                   to_text(entry.healed.evidence));
        status = entry.healed.proven ? status : broken_status;
    }
    if (entries.empty()) {
        fmt::print("no fault is in force\n");
    }
    return status;
}

int heal_command(const fs::path& config) {
    const Host host(config, all_families());
    if (host.is_gateway()) {
        return heal_through_gateway(host) ? 0 : broken_status;
    }
    return heal_and_report(host, "heal command");
}

}  // namespace failover
