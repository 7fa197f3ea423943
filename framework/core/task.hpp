// A plan, as a plain value that can be stored, replayed and shrunk.
#pragma once

#include <map>
#include <optional>

#include <failover/base/json.hpp>
#include <failover/base/text.hpp>
#include <failover/base/time.hpp>

namespace failover {

// What follows if an action meets none of the system's work.
enum class IfIdle {
    inconclusive,  // the user wrote the action
    allow,
    drop,  // a provider offered it, and it is not offered again
};

struct PlannedAction {
    std::string id;  // unique within its task
    std::string type;
    std::string service;  // empty: whole nodes
    std::string target;   // selectors, separated by commas
    // In a replay, the node that each selector stood for, so that two actions share a node if they did then.
    Strings recorded_nodes;
    std::uint32_t seed = 0;  // decides among the nodes that a selector allows

    std::string after;  // empty (the task's start), "ID" or "ID.end"
    Duration at{};      // counted from `after`
    // In an offer, the most that `at` may be put off; a policy draws the delay and adds it to `at`.
    std::optional<Duration> jitter;
    // A fault lasts for `duration`, or `until` "ID", "ID.end" or "end". An offer may leave both, and
    // `timeout`, to the campaign's defaults.
    std::optional<Duration> duration;
    std::string until;
    std::optional<Duration> timeout;

    std::map<std::string, std::string> params;  // `${env.X}` is not expanded yet, so no secret is stored
    IfIdle idle = IfIdle::inconclusive;

    bool operator==(const PlannedAction&) const = default;
};

struct Task {
    std::int64_t timestamp = 0;  // epoch milliseconds, given by the campaign, unique within a run
    std::string name;
    std::vector<PlannedAction> actions;
    bool expects_failover = false;  // it is inconclusive unless another node becomes leader

    bool operator==(const Task&) const = default;
};

// "ID" or "ID.end". Moment, in task_moment.hpp, covers everything that `after` and `until` may say.
struct Trigger {
    std::string id;
    bool end = false;  // the action has healed, and not merely taken effect

    static Trigger parse(std::string_view text);
};

void to_json(Json& json, const PlannedAction& action);
// Throws Json::exception.
void from_json(const Json& json, PlannedAction& action);

}  // namespace failover
