// What ends a lease when nobody asks. A node has at most one watchdog process, which stays for as long as an
// agent serves or a fault is in force.
#pragma once

#include <future>

#include <machine-failover/host/fault.hpp>

namespace failover {

// Held by `serve` for its whole life.
constexpr std::string_view serving_lock = "the agent";

// Starts the watchdog unless it runs. A fault that is already in the ledger is then sure to be watched.
void ensure_watchdog(const Host& host);

// Heals the faults that fall due, each in a thread of its own so that a slow one delays no other. It belongs
// to one thread, and its destructor waits for them.
class LeaseSweeper {
public:
    explicit LeaseSweeper(std::string by) : by_(std::move(by)) {}

    // The ids that sweep() should be given now.
    Strings due(const Host& host);
    void sweep(const std::shared_ptr<const Host>& host, const Strings& ids);

private:
    std::string by_;
    std::map<std::string, std::future<void>> healing_;
};

// The hidden subcommand `watchdog`.
int watchdog_main(const Families& families);

}  // namespace failover
