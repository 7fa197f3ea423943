#include <fmt/core.h>

#include <failover/base/log.hpp>
#include <machine-failover/agent/audit.hpp>
#include <machine-failover/agent/helper.hpp>
#include <machine-failover/agent/leases.hpp>
#include <machine-failover/agent/watchdog.hpp>
#include <machine-failover/host/site.hpp>

namespace failover {
namespace {

constexpr std::size_t most_faults_in_force = 256;
constexpr Duration heal_retry = 2s;

NamedLock lock_fault(const Host& host, const std::string& id, Duration timeout = 60s) {
    return host.lock("fault " + id, timeout);
}

Proof failure(const std::exception& error) {
    return {.evidence = {{"reason", error.what()}}};
}

bool has_consent(const Host& host, const FaultType& type) {
    return !type.destructive || contains(host.settings().list("safety.allow"), type.name);
}

// A ledger that cannot be written, on a full disk say, must not keep a fault in force.
void note_healing(const Host& host, const std::string& id, const Proof& so_far, Duration retry) {
    try {
        host.ledger().mark_healing(id, so_far, retry);
    } catch (const std::exception& error) {
        log::error("{}", error.what());
    }
}

// The caller holds the fault's lock.
Proof undo_entry(const Host& host, const LedgerEntry& entry, std::string_view by) {
    Proof proof;
    note_healing(host, entry.id, entry.healed, 0ms);
    try {
        if (const std::string obstacle = site_obstacle(entry); !obstacle.empty()) {
            throw Conflict(obstacle);
        }
        end_helpers(host, entry.id);
        Injection injection(host, entry);
        injection.reload();
        proof = host.fault(entry.type).undo(injection);
        if (proof.proven) {
            host.ledger().mark_ended(entry.id, proof);
        }
    } catch (const std::exception& error) {
        proof = failure(error);
    }
    if (!proof.proven) {
        note_healing(host, entry.id, proof, heal_retry);
        log::error("cannot heal {} {}: {}", entry.type, entry.id, to_text(proof.evidence));
    }
    audit(host, proof.proven ? "healed" : "heal_failed", by,
          {{"id", entry.id}, {"type", entry.type}, {"evidence", proof.evidence}});
    return proof;
}

void admit(const Host& host, const Injection& injection) {
    const FaultType& type = fault_type(injection.entry().type);
    const std::string obstacle =
        obstacle_to(host, type, injection.has_service() ? &injection.service() : nullptr);
    if (!has_consent(host, type)) {
        throw Forbidden(fmt::format("{} is refused: {}", type.name, obstacle));
    }
    if (!obstacle.empty()) {
        throw Conflict(fmt::format("{} cannot work here: {}", type.name, obstacle));
    }
    if (host.ledger().in_force().size() >= most_faults_in_force) {
        throw Conflict(fmt::format("{} faults are in force, which is the limit", most_faults_in_force));
    }
}

}  // namespace

std::string obstacle_to(const Host& host, const FaultType& type, const HostService* service) {
    if (!has_consent(host, type)) {
        return "it is destructive, and the agent's safety.allow does not list it";
    }
    try {
        return host.fault(type.name).obstacle(host, service);
    } catch (const std::exception& error) {
        return error.what();
    }
}

std::optional<Proof> apply_fault(const Host& host, LedgerEntry request, Duration lease, std::string_view by) {
    const NamedLock exclusive = lock_fault(host, request.id);
    if (host.ledger().find(request.id)) {
        return std::nullopt;
    }
    request.lease_left = lease;
    Injection injection(host, std::move(request));
    const LedgerEntry& entry = injection.entry();
    admit(host, injection);
    injection.prepare();
    host.ledger().add(entry, lease, host.family_of(entry.type).outlasts_reboot);

    audit(host, "applying", by,
          {{"id", entry.id}, {"type", entry.type}, {"params", entry.params}, {"lease_ms", lease.count()}});
    Proof proof;
    try {
        ensure_watchdog(host);
        proof = host.fault(entry.type).apply(injection);
        host.ledger().mark_active(entry.id, proof, lease);
    } catch (const std::exception& error) {
        audit(host, "apply_failed", by, {{"id", entry.id}, {"type", entry.type}, {"error", error.what()}});
        const bool undone = undo_entry(host, entry, by).proven;
        throw std::runtime_error(fmt::format("{} failed and {}: {}", entry.type,
                                             undone ? "was undone" : "could not be undone", error.what()));
    }
    audit(host, "applied", by,
          {{"id", entry.id}, {"type", entry.type}, {"proven", proof.proven}, {"evidence", proof.evidence}});

    if (fault_type(entry.type).fault_class == FaultClass::one_shot) {
        const Proof after = undo_entry(host, entry, by);
        if (!after.evidence.empty()) {
            proof.evidence["after"] = after.evidence;
        }
        if (!after.proven) {
            proof.proven = false;
            proof.evidence["reason"] = after.evidence.value("reason", "it could not be completed");
        }
    }
    return proof;
}

std::string renew_lease(const Host& host, const LedgerEntry& entry, Duration lease, std::string_view by) {
    if (!host.ledger().renew(entry.id, lease)) {
        return "has ended";
    }
    if (entry.state != FaultState::active) {
        return {};
    }
    const std::string lapse = host.fault(entry.type).renew(Injection(host, entry), lease);
    if (lapse.empty()) {
        return {};
    }
    heal_fault(host, entry.id, by);
    return "has ended: " + lapse;
}

Proof heal_fault(const Host& host, const std::string& id, std::string_view by) {
    try {
        const NamedLock exclusive = lock_fault(host, id);
        if (const auto entry = host.ledger().find(id)) {
            return entry->state == FaultState::ended ? entry->healed : undo_entry(host, *entry, by);
        }
        // Remembered, so that a request still on its way cannot apply it afterwards.
        Proof never{true, {{"applied", false}}};
        host.ledger().mark_ended(id, never);
        return never;
    } catch (const LockBusy& error) {
        return failure(error);
    }
}

void heal_if_due(const Host& host, const std::string& id, std::string_view by) {
    try {
        const NamedLock exclusive = lock_fault(host, id, 0ms);
        const auto entry = host.ledger().find(id);
        if (!entry || entry->state == FaultState::ended || entry->lease_left > 0ms) {
            return;
        }
        // A process that cannot heal it says so once, and leaves the later attempts to one that can.
        if (entry->state != FaultState::healing || site_obstacle(*entry).empty()) {
            undo_entry(host, *entry, by);
        }
    } catch (const LockBusy&) {
        return;
    }
}

std::vector<LedgerEntry> heal_all_faults(const Host& host, std::string_view by) {
    std::vector<LedgerEntry> entries = host.ledger().in_force();
    // Newest first, and services last, so that each starts on a sound node.
    std::ranges::reverse(entries);
    std::ranges::stable_partition(entries, [](const LedgerEntry& entry) {
        const FaultType* const type = find_named(fault_types(), entry.type);
        return type != nullptr && type->fault_class == FaultClass::held;
    });
    for (LedgerEntry& entry : entries) {
        entry.healed = heal_fault(host, entry.id, by);
    }
    return entries;
}

}  // namespace failover
