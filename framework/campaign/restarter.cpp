#include <fmt/core.h>

#include <failover/campaign/restarter.hpp>
#include <failover/core/cluster.hpp>
#include <failover/core/unobservable.hpp>

namespace failover {
namespace {

constexpr Duration watch_after_convergence = 5s;
constexpr Duration time_between_restart_checks = 250ms;

}  // namespace

Restarter::Restarter(const Context& context)
    : context_(context), thread_([this](const std::stop_token& done) { keep_watching(done); }) {}

void Restarter::watch(const Strings& nodes, const std::string& fault) {
    const std::scoped_lock lock(mutex_);
    for (const Service& service : context_.topology.services) {
        for (const std::string& node : service.nodes) {
            if (contains(nodes, node)) {
                const Watch fresh{service.name, node, fault};
                std::erase(watches_, fresh);
                watches_.push_back(fresh);
            }
        }
    }
}

void Restarter::converged() {
    const std::scoped_lock lock(mutex_);
    for (Watch& each : watches_) {
        each.until = std::min(each.until, Clock::now() + watch_after_convergence);
    }
}

void Restarter::leave_alone(const std::string& action, Strings nodes) {
    const std::scoped_lock lock(mutex_);
    left_alone_[action] = std::move(nodes);
}

bool Restarter::is_left_alone(const std::string& node) const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(left_alone_, [&](const auto& entry) { return contains(entry.second, node); });
}

bool Restarter::watches(const std::string& node) const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(watches_, [&](const Watch& each) { return each.node == node; });
}

void Restarter::restart_if_stopped(const Watch& watch) {
    const auto has_exited = [&](const UnreadyService& unready) {
        return unready.stopped && unready.service == watch.service;
    };
    try {
        if (is_left_alone(watch.node) ||
            std::ranges::none_of(context_.cluster->unready_on(watch.node), has_exited) ||
            is_left_alone(watch.node) || !context_.cluster->start_again(watch.service, watch.node)) {
            return;
        }
    } catch (const Unobservable&) {
        return;  // The health check reports a silent agent.
    }
    context_.events.note(fmt::format("{} on {} exited after {}, and was started again", watch.service,
                                     watch.node, watch.fault));
    const std::scoped_lock lock(mutex_);
    std::erase_if(watches_, [&](const Watch& each) { return each == watch && each.fault == watch.fault; });
}

void Restarter::keep_watching(const std::stop_token& done) {
    while (sleep_for(time_between_restart_checks, done)) {
        std::unique_lock lock(mutex_);
        std::erase_if(watches_, [](const Watch& each) { return each.until < Clock::now(); });
        const std::vector<Watch> open = watches_;
        lock.unlock();
        for (const Watch& each : open) {
            restart_if_stopped(each);
        }
    }
}

}  // namespace failover
