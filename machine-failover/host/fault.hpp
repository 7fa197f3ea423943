// What a fault implements, and how a family of faults joins the agent.
#pragma once

#include <machine-failover/host/host.hpp>
#include <machine-failover/host/injection.hpp>

namespace failover {

// An implementation keeps no state: its methods run in many threads, and for one fault in several processes.
// They never run at the same time for one fault, run_helper() and renew() aside.
class Fault {
public:
    virtual ~Fault() = default;

    // Why this cannot work here, or empty if it can. `service` is null for a fault on the whole node. It is
    // asked before every injection, so it must be quick.
    virtual std::string obstacle(const Host& /*host*/, const HostService* /*service*/) const { return {}; }

    // Changes nothing. Returns what undo() will need, which is in the ledger before apply() begins. Refuses
    // by throwing InputError (400) or Conflict (409).
    virtual Json plan(const Injection& /*injection*/) const { return Json::object(); }

    // Does it, and observes the effect. If it throws, the fault is undone.
    virtual Proof apply(Injection& injection) const = 0;

    // Undoes any part of apply(), even none, from the record alone, and observes that the effect is gone.
    // Until that is proven it is called again, perhaps in another process or after a reboot. For a one-shot
    // fault it runs straight after apply(), and finishes what an agent that died half-way would leave.
    virtual Proof undo(Injection& /*injection*/) const { return {.proven = true}; }

    // Called at each renewal of an active fault, even during undo(). Returns why the fault has stopped
    // working, and it is then healed; or empty.
    virtual std::string renew(const Injection& /*injection*/, Duration /*lease*/) const { return {}; }

    // The body of a process begun by Injection::start_helper(). It calls helper.ready(), then works until
    // helper.stop is requested.
    virtual void run_helper(Injection& /*injection*/, Helper& /*helper*/) const {}
};

// `machine-failover NAME ARGUMENTS...`, left out of the usage text. Returns the exit status.
struct HiddenCommand {
    std::string name;
    std::function<int(const Families& families, const Strings& arguments)> run;
};

struct Family {
    std::map<std::string, std::shared_ptr<const Fault>> faults;  // by their names in the catalog
    // Whether these faults leave something on disk. Their records are then synced before they are applied.
    bool outlasts_reboot = false;
    Declarations settings;            // more keys for the agent's file
    Declarations service_attributes;  // more attributes for <service>
    std::vector<HiddenCommand> commands;
    // Runs each time `serve` starts, before the first request. It may throw InputError.
    std::function<void(const Host&)> prepare;
    // Runs before each start of a managed service, and may add to its environment.
    std::function<void(const Host&, const HostService&, Environment&)> before_start;
};

}  // namespace failover
