#include <machine-failover/agent/audit.hpp>
#include <machine-failover/agent/leases.hpp>
#include <machine-failover/agent/waker.hpp>
#include <machine-failover/agent/watchdog.hpp>
#include <machine-failover/host/detached.hpp>
#include <machine-failover/host/site.hpp>

namespace failover {
namespace {

constexpr std::string_view watchdog_lock = "the watchdog";
// Orders a watchdog's decision to leave against a check that it is there.
constexpr std::string_view handover_lock = "the watchdog's handover";
constexpr Duration watchdog_period = 100ms;

bool is_held(const Host& host, std::string_view name) {
    try {
        host.lock(name, 0ms);
        return false;
    } catch (const LockBusy&) {
        return true;
    }
}

bool is_needed(const Host& host) {
    return is_held(host, serving_lock) || !host.ledger().in_force().empty();
}

// A later agent may have been given other services. A file that has been broken or removed changes nothing.
std::shared_ptr<const Host> reloaded(const std::shared_ptr<const Host>& host) {
    try {
        auto fresh = std::make_shared<const Host>(host->config().file(), host->families());
        return fresh->state_dir() == host->state_dir() ? fresh : host;
    } catch (const std::exception&) {
        return host;
    }
}

bool contains_overdue(const std::vector<LedgerEntry>& entries) {
    return std::ranges::any_of(entries, [](const LedgerEntry& entry) { return entry.lease_left == 0ms; });
}

void watch_leases(std::shared_ptr<const Host> host, std::optional<NamedLock>& duty) {
    LeaseSweeper sweeper("watchdog");
    Waker waker(host);
    while (duty && fs::exists(host->state_dir())) {
        try {
            if (waker.armed() && !contains_overdue(host->ledger().in_force())) {
                waker.disarm();
            }
            if (const Strings ids = sweeper.due(*host); !ids.empty()) {
                waker.arm();
                host = reloaded(host);
                sweeper.sweep(host, ids);
            }
            if (!is_needed(*host)) {
                const NamedLock handover = host->lock(handover_lock);
                if (!is_needed(*host)) {
                    duty.reset();
                }
            }
        } catch (const std::exception& error) {
            audit(*host, "watchdog_error", "watchdog", {{"error", error.what()}});
        }
        sleep_for(watchdog_period);
    }
}

}  // namespace

void ensure_watchdog(const Host& host) {
    const NamedLock handover = host.lock(handover_lock);
    if (!is_held(host, watchdog_lock)) {
        // With the watchdog gone, nothing is left to heal in the namespaces where an earlier agent ran.
        adopt_sites(host);
        start_detached("watchdog", {{"config", host.config().file()}}, 20s);
    }
}

Strings LeaseSweeper::due(const Host& host) {
    std::erase_if(healing_, [](auto& heal) { return heal.second.wait_for(0s) == std::future_status::ready; });
    Strings ids;
    for (const LedgerEntry& entry : host.ledger().in_force()) {
        if (entry.lease_left == 0ms && !healing_.contains(entry.id)) {
            ids.push_back(entry.id);
        }
    }
    return ids;
}

void LeaseSweeper::sweep(const std::shared_ptr<const Host>& host, const Strings& ids) {
    for (const std::string& id : ids) {
        healing_[id] = std::async(std::launch::async, [this, host, id] { heal_if_due(*host, id, by_); });
    }
}

int watchdog_main(const Families& families) {
    return run_detached([&](const Json& input, const ReportReady& ready) {
        const auto host = std::make_shared<const Host>(input.at("config"), families);
        std::optional<NamedLock> duty = host->lock(watchdog_lock, 1s);
        ready({});
        watch_leases(host, duty);
    });
}

}  // namespace failover
