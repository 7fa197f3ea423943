#include <set>

#include <failover/campaign/task_board.hpp>
#include <failover/core/registry.hpp>

namespace failover {
namespace {

using Leaders = std::set<std::pair<std::string, std::string>>;

Leaders leaders_among(const Members& members) {
    Leaders leaders;
    for (const Member& member : members) {
        if (contains(member.roles, "leader")) {
            leaders.emplace(member.service, member.node);
        }
    }
    return leaders;
}

}  // namespace

TaskBoard::TaskBoard(const Context& context, Observer& observer, const Task& task, Strings vital)
    : topology_(context.topology), observer_(observer), vital_(std::move(vital)), limit_(context) {
    for (const PlannedAction& action : task.actions) {
        entries_[action.id] = {.until_end = action.until == "end",
                               .timed = action.until.empty(),
                               .kills = context.registry.actions.at(action.type).kind != ActionClass::held,
                               .timeout = *action.timeout};
    }
}

TaskBoard::Wait TaskBoard::state_of(const std::string& moment) const {
    if (moment == "end") {
        const bool over = std::ranges::all_of(entries_, [](const auto& pair) {
            return pair.second.ended || (pair.second.until_end && pair.second.effective);
        });
        return over ? Wait::happened : Wait::not_yet;
    }
    const Trigger trigger = Trigger::parse(moment);
    const Entry& entry = entries_.at(trigger.id);
    if (trigger.end ? entry.succeeded : entry.effective) {
        return Wait::happened;
    }
    return entry.ended ? Wait::never : Wait::not_yet;
}

TaskBoard::Wait TaskBoard::await(const std::string& moment, Instant deadline, const std::stop_token& stop) {
    if (const std::optional<Sighting> sighting = Sighting::parse(moment)) {
        return await_sighting(*sighting, deadline, stop);
    }
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, stop, deadline, [&] { return state_of(moment) != Wait::not_yet; });
    return state_of(moment);
}

TaskBoard::Wait TaskBoard::await_sighting(const Sighting& sighting, Instant deadline,
                                          const std::stop_token& stop) {
    constexpr Duration time_between_glances = 15ms;
    const bool after_healing = sighting.kind == Sighting::Kind::rejoined;
    const std::string end = sighting.id + ".end";
    if (const Wait begun = await(after_healing ? end : sighting.id, deadline, stop);
        begun != Wait::happened) {
        return begun;
    }
    do {
        const Members members = observer_.fresh(between(Clock::now(), deadline), stop);
        const std::scoped_lock lock(mutex_);
        const Entry& entry = entries_.at(sighting.id);
        if (shows(sighting, members)) {
            return Wait::happened;
        }
        // A node that stays away is for the health check to report, after the rest of the task.
        if (entry.ended && (!after_healing || since(entry.ended_at) >= entry.timeout)) {
            return state_of(end);
        }
    } while (Clock::now() < deadline && sleep_for(time_between_glances, stop));
    return Wait::not_yet;
}

bool TaskBoard::shows(const Sighting& sighting, const Members& members) const {
    const Entry& entry = entries_.at(sighting.id);
    if (sighting.kind == Sighting::Kind::rejoined) {
        const std::vector<Reach> down = in_force(&Entry::out_of_action);
        return std::ranges::all_of(members, [&](const Member& member) {
            const auto held_down = [&](const Reach& reach) { return contains(reach.nodes, member.node); };
            return member.up || !contains(entry.nodes, member.node) || std::ranges::any_of(down, held_down);
        });
    }
    const Leaders before = leaders_among(entry.found);
    const Leaders now = leaders_among(members);
    return sighting.kind == Sighting::Kind::election ? !std::ranges::includes(now, before)
                                                     : !std::ranges::includes(before, now);
}

std::vector<Reach> TaskBoard::in_force(Reach Entry::* which) const {
    std::vector<Reach> reaches;
    for (const auto& [id, entry] : entries_) {
        if (!entry.ended) {
            reaches.push_back(entry.*which);
        }
    }
    return reaches;
}

Scene TaskBoard::scene(Members members) const {
    const std::scoped_lock lock(mutex_);
    Scene scene = scene_;
    scene.members = std::move(members);
    for (const Reach& reach : in_force(&Entry::out_of_action)) {
        scene.avoid.insert(scene.avoid.end(), reach.nodes.begin(), reach.nodes.end());
    }
    return scene;
}

// A process that is dead, or about to be, cannot be paused or stopped.
bool TaskBoard::collides(const Reach& out_of_action) const {
    return std::ranges::any_of(entries_, [&](const auto& pair) {
        const Entry& other = pair.second;
        const Strings& nodes = other.out_of_action.nodes;
        return !other.ended && other.timed && (other.kills || !other.effective) &&
               !out_of_action.service.empty() && other.out_of_action.service == out_of_action.service &&
               std::ranges::find_first_of(nodes, out_of_action.nodes) != nodes.end();
    });
}

std::string TaskBoard::admit(const PlannedAction& action, const Placement& placement, const Reach& reach,
                             const Reach& out_of_action) {
    const std::scoped_lock lock(mutex_);
    // Two actions that are due together may both have seen the same holder of a role.
    if ((action.after.empty() || action.target.starts_with("role:")) && collides(out_of_action)) {
        return "another action holds the service down there";
    }
    std::vector<Reach> together = in_force(&Entry::reach);
    together.push_back(reach);
    if (std::string objection = limit_.objection(together); !objection.empty()) {
        return objection;
    }
    entries_.at(action.id).reach = reach;
    entries_.at(action.id).out_of_action = out_of_action;
    entries_.at(action.id).found = observer_.latest();
    entries_.at(action.id).nodes = placement.nodes;
    scene_.chosen[action.id] = placement.nodes;
    for (std::size_t index = 0; index < std::min(action.recorded_nodes.size(), placement.nodes.size());
         ++index) {
        scene_.stand_ins[action.recorded_nodes[index]] = placement.nodes[index];
    }
    track_majority();
    return {};
}

void TaskBoard::took_effect(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    entries_.at(id).effective = true;
    changed_.notify_all();
}

void TaskBoard::ended(const std::string& id, bool succeeded) {
    const std::scoped_lock lock(mutex_);
    entries_.at(id).ended = true;
    entries_.at(id).ended_at = Clock::now();
    entries_.at(id).succeeded = succeeded;
    track_majority();
    changed_.notify_all();
}

void TaskBoard::track_majority() {
    const std::vector<Reach> down = in_force(&Entry::out_of_action);
    const bool is_down = std::ranges::any_of(topology_.services, [&](const Service& service) {
        return contains(vital_, service.name) &&
               nodes_reached(service, down) >= majority_of(service.nodes.size());
    });
    if (is_down && !majority_down_since_) {
        majority_down_since_ = Clock::now();
    } else if (!is_down && majority_down_since_) {
        majority_down_.push_back({*std::exchange(majority_down_since_, std::nullopt), Clock::now()});
    }
}

std::vector<Period> TaskBoard::majority_down() const {
    const std::scoped_lock lock(mutex_);
    return majority_down_;
}

}  // namespace failover
