#include <machine-failover/faults/pressure/pressure.hpp>

namespace failover {

Proof proof_if(bool seen, Json evidence, std::string_view reason) {
    if (!seen) {
        evidence["reason"] = reason;
    }
    return {seen, std::move(evidence)};
}

Proof proof_of_absence(const Presence& presence) {
    return proof_if(!presence.ended_by.empty(), {{"already_down_by", presence.ended_by}, {"contact", 0}},
                    "the service was not running");
}

bool is_on_same_service(const LedgerEntry& entry, const Injection& injection) {
    const auto named = entry.params.find("service");
    return named != entry.params.end() && named->second == injection.params().text("service");
}

std::vector<LedgerEntry> others_like(const Injection& injection, std::string_view type) {
    std::vector<LedgerEntry> entries = injection.host().ledger().in_force();
    std::erase_if(entries, [&](const LedgerEntry& entry) {
        return entry.type != type || entry.id == injection.id() || entry.state == FaultState::healing ||
               !is_on_same_service(entry, injection);
    });
    return entries;
}

ProcessId helper_of(const Injection& injection) {
    return injection.host().ledger().helpers(injection.id()).at(0);
}

Proof helpers_ended(const Injection& injection) {
    const auto running = std::ranges::count_if(injection.host().ledger().helpers(injection.id()), is_alive);
    Json evidence = injection.record().value("totals", Json::object());
    evidence["processes_left"] = running;
    return proof_if(running == 0, evidence, "the process that causes it still runs");
}

void save_totals(Injection& injection, Json totals) {
    Json record = injection.reload();
    record["totals"] = std::move(totals);
    injection.save(record);
}

Json note_whether_running(const Injection& injection) {
    return {{"should_run", injection.service().presence(injection.id()).is_expected()}};
}

Proof restart_if_crashed(const Injection& injection, Proof healed) {
    const HostService& service = injection.service();
    if (!healed.proven || !injection.record().value("should_run", false)) {
        return healed;
    }
    if (service.main_process()) {
        service.note_late_exit_risk(injection.id());
        return healed;
    }
    if (!service.held_down_by().empty()) {
        return healed;
    }
    healed.evidence["service_exited"] = true;
    try {
        healed.evidence["restart"] = proof_to_json(service.bring_up(injection.id()));
    } catch (const std::exception& error) {
        healed.evidence["restart"] = proof_to_json(proof_if(false, Json::object(), error.what()));
    }
    return healed;
}

std::int64_t spare_memory() {
    const std::string figures = read_file("/proc/meminfo");
    const auto bytes = [&](std::string_view name) {
        return std::stoll(figures.substr(figures.find(name) + name.size())) * 1024;
    };
    return bytes("MemAvailable:") - bytes("MemTotal:") / 10;
}

}  // namespace failover
