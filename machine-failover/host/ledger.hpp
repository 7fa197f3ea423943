// What is in force on this node and how to undo it, in SQLite. Safe across threads and processes.
#pragma once

#include <memory>

#include <machine-failover/protocol/messages.hpp>

namespace failover {

class LedgerDatabase;

enum class FaultState { applying, active, healing, ended };

std::string_view to_string(FaultState state);

struct LedgerEntry {
    std::string id;
    std::string type;
    FaultParameters params;
    Json record = Json::object();
    std::uint64_t network = 0;  // the inode of a container's network namespace; 0 for the agent's own
    FaultState state = FaultState::applying;
    Duration lease_left{};  // zero once it has run out; while healing, the time until the next attempt
    Proof applied;
    Proof healed;
    Json site = Json::object();  // see site.hpp
    Duration overdue{};          // how long ago its lease ran out, if that was during this boot
};

// What a fault keeps others from doing. It ends with the fault at the latest.
enum class HoldKind {
    down,    // starting the service
    paused,  // resuming the listed processes
};

struct Hold {
    std::string fault;
    Processes processes;
};

struct Claim {
    std::string token;
    std::string owner;
};

class Ledger {
public:
    // Throws InputError if the file is damaged or has a later format.
    explicit Ledger(const fs::path& file);
    ~Ledger();

    // With `durable`, the entry survives a power failure as well as the death of any process.
    void add(const LedgerEntry& entry, Duration lease, bool durable);
    void save_record(const std::string& id, const Json& record, bool durable);
    void save_site(const std::string& id, const Json& site);
    void mark_active(const std::string& id, const Proof& applied, Duration lease);
    // Returns false if the lease has run out or healing has begun.
    bool renew(const std::string& id, Duration lease);
    // The fault falls due again after `retry`, unless it has ended by then.
    void mark_healing(const std::string& id, const Proof& so_far, Duration retry);
    // Also for an id that was never added. The latest 10,000 ended faults are remembered.
    void mark_ended(const std::string& id, const Proof& healed);

    std::optional<LedgerEntry> find(const std::string& id);
    // All that have not ended, oldest first.
    std::vector<LedgerEntry> in_force();

    // Returns false unless the fault is being applied.
    bool add_helper(const std::string& id, const ProcessId& helper);
    Processes helpers(const std::string& id);

    void set_hold(const std::string& service, HoldKind kind, const Hold& hold);
    void drop_hold(const std::string& service, HoldKind kind, const std::string& fault);
    std::vector<Hold> holds(const std::string& service, HoldKind kind);

    // Takes or renews the claim. Returns false if another token holds it.
    bool take_claim(const Claim& claim, Duration lease);
    void release_claim(const std::string& token);
    std::optional<Claim> claim();

private:
    std::vector<LedgerEntry> entries_where(const std::string& condition, const Json& values);

    std::unique_ptr<LedgerDatabase> database_;
    std::string boot_ = boot_id();
};

}  // namespace failover
