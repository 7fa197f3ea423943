// One use of a fault, as its implementation sees it. An object belongs to one thread.
#pragma once

#include <machine-failover/host/ledger.hpp>
#include <machine-failover/host/service.hpp>

namespace failover {

// What a helper process is given.
struct Helper {
    // Requested when the fault is healed or its lease runs out. A helper that is still there one second
    // later is killed with its descendants.
    std::stop_token stop;
    // Makes start_helper() return this value. An exception thrown before it makes start_helper() throw.
    std::function<void(const Json&)> ready;
};

class Injection {
public:
    // Throws InputError if the entry's parameters are wrong. A service that the agent's file no longer has is
    // taken from the entry's site.
    Injection(const Host& host, LedgerEntry entry);

    // For the agent: runs the fault's plan(), which completes the entry.
    void prepare();
    const LedgerEntry& entry() const { return entry_; }

    const Host& host() const { return host_; }
    // A plain name, never used twice on this node.
    const std::string& id() const { return entry_.id; }
    // Checked against the catalog.
    const Settings& params() const { return params_; }
    bool has_service() const { return params_.given("service"); }
    // Throws InputError if the service is unknown.
    const HostService& service() const;

    // What plan() returned, or the last save().
    const Json& record() const { return entry_.record; }
    // Replaces the record in the ledger. Call it before each step that plan() could not foresee.
    void save(Json record);
    // The record as the ledger has it now, which a helper may have changed.
    const Json& reload();

    // Runs the fault's run_helper() in a process that outlives the agent but not the lease, and returns what
    // it passes to ready(). The helper has ended by the time undo() is called.
    Json start_helper(Duration timeout = 10s) const;

    // Runs `work` in the network namespace that the fault concerns: a container service's, or else that of
    // the agent that applied it. Sockets and child processes made by `work` stay there. Returns false, and
    // runs nothing, if that namespace no longer exists. Throws if it may exist but cannot be entered from
    // here.
    bool in_network(const std::function<void()>& work) const;
    // Whether the fault's container runs in another network namespace than the fault, as after a restart.
    bool has_left_network() const;
    // Whether the fault concerns a container that another fault holds down.
    bool is_container_held_down() const;

private:
    // The inode of the namespace that the fault concerns, or 0 for the caller's.
    std::uint64_t network() const;
    // The container's main process when the fault was applied, if it still runs.
    std::optional<ProcessId> container_process() const;
    Descriptor find_network() const;

    const Host& host_;
    LedgerEntry entry_;
    Settings params_;
    std::shared_ptr<const HostService> recorded_service_;
    const HostService* service_ = nullptr;  // the host's, or the recorded one
};

}  // namespace failover
