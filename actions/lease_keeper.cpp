#include <fmt/core.h>

#include <failover/actions/lease_keeper.hpp>
#include <failover/core/cluster.hpp>
#include <machine-failover/client/garbled_answer.hpp>

namespace failover {
namespace {

// A little longer than between two calls of Action::hold(), so that a held fault is not renewed twice as
// often.
constexpr Duration longest_time_between_renewals = 1100ms;

}  // namespace

LeaseKeeper::LeaseKeeper(const ActionCall& call, std::string id, std::string type, std::string node)
    : call_(call),
      id_(std::move(id)),
      type_(std::move(type)),
      node_(std::move(node)),
      term_(call.context.settings.duration("action.lease")),
      expires_(Clock::now() + term_),
      thread_([this](const std::stop_token& done) { keep(done); }) {}

void LeaseKeeper::renew_now() {
    std::unique_lock lock(mutex_);
    const std::uint64_t wanted = renewals_wanted_ = renewals_begun_ + 1;
    changed_.notify_all();
    changed_.wait(lock, [&] { return renewals_done_ >= wanted || !latest_.lapse.empty(); });
}

std::string LeaseKeeper::lapse() const {
    const std::scoped_lock lock(mutex_);
    return latest_.lapse;
}

std::string LeaseKeeper::stop() {
    thread_ = {};
    return latest_.garbled;
}

void LeaseKeeper::keep(const std::stop_token& done) {
    std::unique_lock lock(mutex_);
    while (latest_.lapse.empty()) {
        changed_.wait_for(lock, done, longest_time_between_renewals,
                          [this] { return renewals_wanted_ > renewals_begun_; });
        if (done.stop_requested()) {
            return;
        }
        ++renewals_begun_;
        lock.unlock();
        const Renewal renewal = renew(done);
        lock.lock();
        latest_ = {renewal.lapse, renewal.garbled.empty() ? latest_.garbled : renewal.garbled};
        ++renewals_done_;
        changed_.notify_all();
    }
}

LeaseKeeper::Renewal LeaseKeeper::renew(const std::stop_token& done) {
    const Instant asked = Clock::now();
    try {
        call_.context.cluster->agent(node_)->renew(id_, term_, {term_ / 2, done});
        expires_ = asked + term_;
        return {};
    } catch (const AgentUnreachable& error) {
        const std::string garbled = dynamic_cast<const GarbledAnswer*>(&error) != nullptr ? error.what() : "";
        // The fault stays while its lease does, and the agent may be back by the next renewal.
        if (Clock::now() >= expires_) {
            return {error.what(), garbled};
        }
        if (!done.stop_requested()) {
            call_.context.events.note(
                fmt::format("{} on {} was not renewed: {}", type_, node_, error.what()));
        }
        return {.garbled = garbled};
    } catch (const std::exception& error) {
        return {.lapse = error.what()};
    }
}

}  // namespace failover
