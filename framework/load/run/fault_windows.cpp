#include <failover/load/run/fault_windows.hpp>

namespace failover::load {
namespace {

constexpr Micros window_length = 5s;
constexpr std::size_t most_faults_kept = 200;

}  // namespace

void FaultWindows::note(const FaultSpan& fault) {
    const std::lock_guard lock(mutex_);
    const auto known = std::ranges::find_if(open_, [&](const Window& window) {
        return window.fault.task == fault.task && window.fault.id == fault.id;
    });
    (known == open_.end() ? open_.emplace_back() : *known).fault = fault;
}

bool FaultWindows::add(std::int64_t index, const Traffic& slice) {
    const std::lock_guard lock(mutex_);
    const Micros from = index * slice_length;
    const auto in_force = [&](const Window& window) {
        return window.fault.began < from + slice_length && (window.fault.ended > from || !window.begun);
    };
    const bool faulted = std::ranges::any_of(open_, in_force);
    const auto is_complete = [&](const Window& window) {
        return window.after.length >= window_length || (faulted && window.after.length > 0us);
    };
    // Windows complete in the order in which they began, since all wait for the same calm.
    for (; !open_.empty() && (is_complete(open_.front()) || open_.size() > most_faults_kept);
         open_.pop_front()) {
        closed_.push_back(figures_of(open_.front()));
    }
    while (closed_.size() + open_.size() > most_faults_kept) {
        closed_.pop_front();
    }

    for (Window& window : open_) {
        if (in_force(window)) {
            if (!std::exchange(window.begun, true)) {
                std::ranges::for_each(calm_, [&](const Traffic& calm) { window.before.append(calm); });
            }
            window.during.append(slice);
        } else if (window.begun && !faulted) {
            window.after.append(slice);
        }
    }
    if (!faulted) {
        if (faulted_) {
            calm_.clear();
        } else if (std::ssize(calm_) == window_length / slice_length) {
            calm_.pop_front();
        }
        calm_.push_back(slice);
    }
    return faulted_ = faulted;
}

Json FaultWindows::figures_of(const Window& window) {
    return {{"task", window.fault.task},
            {"id", window.fault.id},
            {"type", window.fault.type},
            {"description", window.fault.description},
            {"before", brief_figures(window.before)},
            {"during", brief_figures(window.during)},
            {"after", brief_figures(window.after)},
            {"longest_outage_ms", std::max(window.during.outage.length, window.after.outage.length) / 1ms}};
}

Json FaultWindows::all() const {
    const std::lock_guard lock(mutex_);
    Json faults = closed_;
    for (const Window& window : open_) {
        faults.push_back(figures_of(window));
    }
    return faults;
}

Json FaultWindows::of_task(std::int64_t task) const {
    Json faults = Json::array();
    for (Json& fault : all()) {
        if (fault["task"] == task) {
            faults.push_back(std::move(fault));
        }
    }
    return faults;
}

}  // namespace failover::load
