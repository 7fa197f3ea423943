#include <set>

#include <failover/campaign/faults_in_force.hpp>
#include <failover/core/registry.hpp>
#include <failover/core/serving.hpp>

namespace failover {
namespace {

// A process that is dead, or about to be, cannot be paused or slowed. Nor may it be killed in the moment in
// which another fault is being proven on it.
bool collide(const Footprint& newcomer, const Footprint& other, bool other_is_striking) {
    const bool takes_them_away =
        other.out_of_action.meets(newcomer.processes) && (other.kills || other_is_striking);
    const bool spoils_proof = other_is_striking && newcomer.out_of_action.meets(other.processes);
    return other.timed && other.processes.meets(newcomer.processes) && (takes_them_away || spoils_proof);
}

// A system with a rule of its own does not go by a majority's vote, so only the nodes that served last are
// sure to hold all of its data.
bool may_await_last_to_fall(const Context& context) {
    return context.settings.given("system") &&
           context.registry.systems.at(context.settings.text("system")).can_serve;
}

}  // namespace

std::string FaultsInForce::obstacle(const std::string& id, const Footprint& newcomer,
                                    std::vector<Reach> together,
                                    const std::function<bool(const Entry&)>& counts) const {
    for (const auto& [other, entry] : entries_) {
        if (other != id && counts(entry)) {
            together.push_back(entry.footprint.touched);
            together.push_back({"", entry.footprint.weakened});
        }
    }
    if (!together.empty()) {
        together.push_back({"", newcomer.weakened});
    }
    together.push_back(newcomer.touched);
    return limit_.obstacle(together);
}

Obstacle FaultsInForce::obstacle_to(const std::string& id, const Footprint& footprint,
                                    const std::vector<Reach>& stopped, bool keep_apart) const {
    using enum Obstacle::Kind;
    for (const auto& [other_id, entry] : entries_) {
        if (keep_apart && other_id != id && entry.active() &&
            collide(footprint, entry.footprint, entry.state == State::striking)) {
            return {timed_fault, "another action holds the service down there"};
        }
    }
    const std::string reason = obstacle(id, footprint, stopped, [](const Entry&) { return true; });
    if (reason.empty()) {
        return {};
    }
    const auto stays = [](const Entry& entry) {
        return entry.state == State::unhealed || (entry.active() && !entry.footprint.timed);
    };
    if (!obstacle(id, footprint, {}, stays).empty()) {
        return {other, reason};
    }
    if (!obstacle(id, footprint, {}, [&](const Entry& entry) {
             return entry.state != State::recovering;
         }).empty()) {
        return {timed_fault, reason};
    }
    return {recovery, reason + " (counting nodes that are down, or not back from a fault)"};
}

void FaultsInForce::add(const std::string& id, const Footprint& footprint) {
    record_downtimes(id, {});
    entries_[id] = {footprint, Clock::now()};
}

void FaultsInForce::took_effect(const std::string& id) {
    entries_.at(id).state = State::in_force;
}

void FaultsInForce::record_downtimes(const std::string& id, const std::map<std::string, Instant>& back) {
    const auto entry = entries_.find(id);
    if (entry == entries_.end()) {
        return;
    }
    const Reach& down = entry->second.footprint.out_of_action;
    for (const std::string& node : down.nodes) {
        const Instant end = back.contains(node) ? back.at(node) : Clock::now();
        downtimes_.push_back({id, {down.service, {node}}, {entry->second.since, end}});
    }
}

void FaultsInForce::ended(const std::string& id, bool healed, const std::map<std::string, Instant>& back) {
    record_downtimes(id, back);
    const auto entry = entries_.find(id);
    if (entry == entries_.end()) {
        return;
    }
    const Footprint& footprint = entry->second.footprint;
    if (healed && footprint.out_of_action.nodes.empty() && !footprint.may_end_service) {
        entries_.erase(entry);
    } else {
        entry->second.state = healed ? State::recovering : State::unhealed;
    }
}

void FaultsInForce::has_recovered(const std::string& id) {
    entries_.erase(id);
}

std::map<std::string, Reach> FaultsInForce::recovering() const {
    std::map<std::string, Reach> reaches;
    for (const auto& [id, entry] : entries_) {
        if (entry.state == State::recovering) {
            reaches[id] = entry.footprint.touched;
        }
    }
    return reaches;
}

std::vector<Reach> FaultsInForce::out_of_action() const {
    std::vector<Reach> reaches;
    for (const auto& [id, entry] : entries_) {
        if (entry.active()) {
            reaches.push_back(entry.footprint.out_of_action);
        }
    }
    return reaches;
}

std::vector<Period> majority_down(const Context& context, const std::vector<Service>& services,
                                  const Members& members, const std::vector<NodeDowntime>& downtimes) {
    std::set<Instant> changes;
    for (const NodeDowntime& downtime : downtimes) {
        changes.insert({downtime.period.from, downtime.period.to});
    }
    std::vector<Period> periods;
    std::optional<Instant> down_since;
    for (const Instant change : changes) {
        std::vector<Reach> down;
        bool lacks_last_to_fall = false;
        for (const NodeDowntime& downtime : downtimes) {
            if (downtime.period.from <= change && change < downtime.period.to) {
                down.push_back(downtime.reach);
                lacks_last_to_fall =
                    lacks_last_to_fall || (down_since && downtime.period.from >= *down_since);
            }
        }
        const bool is_down = (lacks_last_to_fall && may_await_last_to_fall(context)) ||
                             std::ranges::any_of(services, [&](const Service& service) {
                                 Strings nodes = service.nodes;
                                 std::erase_if(nodes, [&](const std::string& node) {
                                     return nodes_reached({service.name, {node}}, down) == 0;
                                 });
                                 return !can_serve(context, service, nodes, members);
                             });
        if (is_down && !down_since) {
            down_since = change;
        } else if (!is_down && down_since) {
            periods.push_back({*std::exchange(down_since, std::nullopt), change});
        }
    }
    return periods;
}

}  // namespace failover
