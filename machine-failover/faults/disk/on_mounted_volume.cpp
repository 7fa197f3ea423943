#include <machine-failover/faults/disk/faults.hpp>

namespace failover {
namespace {

// PowerLoss holds this lock from the cut until the volume is mounted again.
std::optional<NamedLock> lock_volume(const Host& host) {
    return host.settings().given("volume.dir") ? std::optional(host.lock("volume")) : std::nullopt;
}

bool is_losing_power(const Host& host) {
    return std::ranges::any_of(host.ledger().in_force(),
                               [](const LedgerEntry& entry) { return entry.type == "PowerLoss"; });
}

class OnMountedVolume : public Fault {
public:
    explicit OnMountedVolume(std::shared_ptr<const Fault> fault) : fault_(std::move(fault)) {}

    std::string obstacle(const Host& host, const HostService* service) const override {
        return obstacle_on_mounted_volume(host, [&] { return fault_->obstacle(host, service); });
    }

    Json plan(const Injection& injection) const override {
        const auto mounted = lock_volume(injection.host());
        return fault_->plan(injection);
    }

    Proof apply(Injection& injection) const override {
        const auto mounted = lock_volume(injection.host());
        return fault_->apply(injection);
    }

    Proof undo(Injection& injection) const override { return fault_->undo(injection); }
    void run_helper(Injection& injection, Helper& helper) const override {
        fault_->run_helper(injection, helper);
    }

private:
    std::shared_ptr<const Fault> fault_;
};

}  // namespace

// Every status request asks this, so it does not wait for the lock without cause.
std::string obstacle_on_mounted_volume(const Host& host, const std::function<std::string()>& obstacle) {
    try {
        if (std::string reason = obstacle(); reason.empty() || !is_losing_power(host)) {
            return reason;
        }
    } catch (const std::system_error&) {
        if (!is_losing_power(host)) {
            throw;
        }
    }
    const auto mounted = lock_volume(host);
    return obstacle();
}

std::shared_ptr<const Fault> on_mounted_volume(std::shared_ptr<const Fault> fault) {
    return std::make_shared<OnMountedVolume>(std::move(fault));
}

}  // namespace failover
