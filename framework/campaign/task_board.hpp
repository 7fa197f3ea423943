// What the actions of one running task know of each other. Thread-safe.
#pragma once

#include <condition_variable>

#include <failover/campaign/observer.hpp>
#include <failover/campaign/safety.hpp>
#include <failover/campaign/selector.hpp>
#include <failover/core/moment.hpp>
#include <failover/core/timeline.hpp>

namespace failover {

class TaskBoard {
public:
    // `context` and `observer` must outlive this object. Only the `vital` services count for majority_down().
    TaskBoard(const Context& context, Observer& observer, const Task& task, Strings vital);

    enum class Wait { happened, never, not_yet };

    // Waits for "ID", "ID.end", "end" or a Sighting. `never`: that action failed or was skipped. `not_yet`:
    // the deadline passed or a stop was requested.
    Wait await(const std::string& moment, Instant deadline, const std::stop_token& stop);

    Scene scene(Members members) const;

    // Records where an action lands, unless it has to wait for others to heal; then it returns why.
    std::string admit(const PlannedAction& action, const Placement& placement, const Reach& reach,
                      const Reach& out_of_action);
    void took_effect(const std::string& id);
    // Called once for every action, whether it ran or not.
    void ended(const std::string& id, bool succeeded);

    // Once every action has ended.
    std::vector<Period> majority_down() const;

private:
    struct Entry {
        bool until_end = false;
        bool timed = false;  // it ends by itself
        bool kills = false;
        Duration timeout{};
        Members found;  // the cluster just before it struck
        Strings nodes;
        Instant ended_at;
        bool effective = false;
        bool ended = false;
        bool succeeded = false;
        Reach reach;
        Reach out_of_action;
    };

    Wait state_of(const std::string& moment) const;
    Wait await_sighting(const Sighting& sighting, Instant deadline, const std::stop_token& stop);
    bool shows(const Sighting& sighting, const Members& members) const;
    std::vector<Reach> in_force(Reach Entry::* which) const;
    bool collides(const Reach& out_of_action) const;
    void track_majority();

    const Topology& topology_;
    Observer& observer_;
    Strings vital_;
    SafetyLimit limit_;
    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::map<std::string, Entry> entries_;
    Scene scene_;
    std::optional<Instant> majority_down_since_;
    std::vector<Period> majority_down_;
};

}  // namespace failover
