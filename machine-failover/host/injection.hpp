// One use of a fault, as its implementation sees it. An object belongs to one thread.
#pragma once

#include <failover/host/ledger.hpp>
#include <failover/host/service.hpp>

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
    // Throws InputError if the entry's parameters are wrong or name an unknown service.
    Injection(const Host& host, LedgerEntry entry);

    // For the agent: runs the fault's plan(), which completes the entry.
    void prepare();
    const LedgerEntry& entry() const { return entry_; }

    const Host& host() const { return host_; }
    // A plain name, never used twice on this node.
    const std::string& id() const { return entry_.id; }
    // Checked against the catalog.
    const Settings& params() const { return params_; }
    bool has_service() const { return service_ != nullptr; }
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

    // Runs `work` in the network namespace that the fault concerns: a container service's, or else the
    // agent's. Sockets and child processes made by `work` stay there. Returns false, and runs nothing, if the
    // container's namespace no longer exists.
    bool in_network(const std::function<void()>& work) const;

private:
    const Host& host_;
    LedgerEntry entry_;
    Settings params_;
    const HostService* service_ = nullptr;
};

}  // namespace failover
