#include <fmt/core.h>

#include <failover/core/task_moment.hpp>
#include <failover/policies/chain.hpp>

namespace failover::explore {
namespace {

// How far back a link looks for the faults that it may meet.
constexpr std::size_t reach = 3;
constexpr int most_draws = 50;

std::size_t number_of(Strings& known, const std::string& name) {
    if (!contains(known, name)) {
        known.push_back(name);
    }
    return std::ranges::find(known, name) - known.begin();
}

std::string name_of(const PlannedAction& action) {
    std::string name = action.type + (action.service.empty() ? "" : " of " + action.service);
    for (const auto& [parameter, value] : action.params) {
        name += fmt::format(" {}={}", parameter, value);
    }
    return name;
}

std::vector<Timing> timings_after(const Move& move, const ActionType& type) {
    std::vector<Timing> timings;
    if (type.lasts) {
        timings.push_back(Timing::during);
    }

    if (type.lasts && (move.on_leader || move.target.is({Selector::Kind::majority}))) {
        timings.insert(timings.end(), {Timing::election, Timing::elected});
    }
    timings.push_back(move.ends_process ? Timing::catching_up : Timing::healed);
    return timings;
}

std::string moment_of(const Link& link) {
    using enum Moment::Kind;
    constexpr std::array kinds{effect, election, elected, healed, rejoined};
    return Moment{kinds.at(static_cast<std::size_t>(link.timing)), std::to_string(link.anchor + 1)}.text();
}

// The first link that is meant to hit the same node as this one.
std::size_t node_of(const Chain& chain, std::size_t index) {
    while (index > 0 && chain[index].same_node) {
        index = chain[index].anchor;
    }
    return index;
}

}  // namespace

std::string_view to_string(Timing timing) {
    constexpr std::array phrases{"while it lasts", "during the election", "just after the election",
                                 "just after it heals", "while its node catches up"};
    return phrases.at(static_cast<std::size_t>(timing));
}

Repertoire::Repertoire(const Context& context, const std::vector<Offer>& offers) {
    Strings types;
    Strings targets;
    for (const Offer& offer : offers) {
        if (offer.whole) {
            continue;
        }
        Move& move = moves_.emplace_back(Move{offer});
        PlannedAction& action = move.offer.task.actions.front();
        const ActionType& type = context.registry.actions.at(action.type);
        // A fault that lasted until the task's end could have nothing after it.
        if (!std::exchange(action.until, "").empty()) {
            action.duration = context.settings.duration("action.duration");
        }
        move.name = name_of(action) + " on " + action.target;
        move.type = number_of(types, name_of(action));
        move.role = number_of(targets, action.service + " " + action.target);
        move.target = Target::parse(action.target);
        move.on_leader = move.target.is_leader();
        move.one_node = move.on_leader ||
                        (!move.target.is({Selector::Kind::random}) && !move.target.has(Selector::Kind::role));
        move.on_process = type.needs_service;
        move.ends_process =
            type.kind == ActionClass::down || (type.kind == ActionClass::one_shot && type.needs_service);
        move.length = action.duration.value_or(0ms);
        move.timings = timings_after(move, type);
        move.on_all = move.target.is({Selector::Kind::all}) ||
                      (!action.service.empty() && context.topology.service(action.service).nodes.size() == 1);
        weights_.push_back(offer.weight);
    }
    for (std::size_t pair = 0; pair < moves_.size() * moves_.size(); ++pair) {
        some_clash_ = some_clash_ || meets_dead_process(pair / moves_.size(), pair % moves_.size());
    }
}

bool Repertoire::meets_dead_process(std::size_t first, std::size_t second) const {
    const Move& a = moves_[first];
    const Move& b = moves_[second];
    const PlannedAction& killer = a.offer.task.actions.front();
    const PlannedAction& action = b.offer.task.actions.front();
    // A role passes to a node that is up, and a random pick avoids one that is down; a name does neither.
    const bool fixed = !b.target.is({Selector::Kind::minority}) && b.one_node && !b.on_leader;
    const bool meet = a.on_all || b.on_all ||
                      (b.target.is({Selector::Kind::majority})
                           ? a.target.is({Selector::Kind::majority})
                           : fixed && (killer.target == action.target || !a.one_node || a.on_leader));
    return a.ends_process && b.on_process && meet &&
           (killer.service.empty() || killer.service == action.service);
}

bool Repertoire::can_follow(std::size_t first, Timing timing, std::size_t second) const {
    return contains(moves_[first].timings, timing) &&
           (timing != Timing::election || !moves_[second].on_leader) &&
           !(some_clash_ && overlaps(timing) && meets_dead_process(first, second));
}

bool Repertoire::is_possible(const Chain& chain) const {
    return std::ranges::none_of(relations(chain), [&](const Relation& relation) {
        const std::size_t first = chain[relation.first].move;
        const std::size_t second = chain[relation.second].move;
        // So soon after a leader has been hit, there is no other yet.
        const bool no_leader = relation.timing == Timing::during && relation.stage == 0 &&
                               moves_[first].on_leader && moves_[first].role == moves_[second].role;
        return no_leader || (some_clash_ && overlaps(relation.timing) && meets_dead_process(first, second));
    });
}

// A fault needs a running process to act on, and doing the same to a node twice at once adds nothing.
bool Repertoire::can_share_node(const Chain& chain, const Link& link) const {
    const Move& move = moves_[link.move];
    const Move& earlier = moves_[chain[link.anchor].move];
    const bool clash =
        move.type == earlier.type || earlier.ends_process || (earlier.on_process && move.on_process);
    return !move.one_node && !(overlaps(link.timing) && clash);
}

Link Repertoire::link_after(const Chain& chain, Random& random) const {
    Link link{.move = random.weighted(weights_), .lateness = random.fraction()};
    if (chain.empty()) {
        return link;
    }
    link.anchor = chain.size() - 1 - (random.below(std::min(reach, chain.size())));
    const std::size_t earlier = chain[link.anchor].move;
    do {
        link.timing = random.pick(moves_[earlier].timings);
    } while (!can_follow(earlier, link.timing, link.move));
    link.same_node = can_share_node(chain, link) && random.below(2) == 0;
    return link;
}

Chain Repertoire::completed(Chain chain, std::size_t kept, std::size_t size, Random& random) const {
    chain.resize(kept);
    while (chain.size() < size) {
        chain.push_back(link_after(chain, random));
        for (int draws = 1; draws < most_draws && !is_possible(chain); ++draws) {
            chain.pop_back();
            chain.push_back(link_after(chain, random));
        }
    }
    return chain;
}

Duration Repertoire::delay_of(const Chain& chain, const Link& link) const {
    const double share = link.timing == Timing::during     ? 0.05 + 0.85 * link.lateness
                         : link.timing == Timing::election ? 0
                                                           : 0.15 * link.lateness;
    return std::chrono::round<Duration>(share * moves_[chain[link.anchor].move].length);
}

// An estimate, in which an election takes half of the fault that causes it.
std::vector<Duration> Repertoire::starts_of(const Chain& chain) const {
    std::vector<Duration> starts{0ms};
    for (std::size_t index = 1; index < chain.size(); ++index) {
        const Link& link = chain[index];
        const Duration length = moves_[chain[link.anchor].move].length;
        const Duration moment = !overlaps(link.timing)           ? length
                                : link.timing == Timing::elected ? length / 2
                                                                 : 0ms;
        starts.push_back(starts[link.anchor] + moment + delay_of(chain, link));
    }
    return starts;
}

std::vector<Relation> Repertoire::relations(const Chain& chain) const {
    const std::vector<Duration> starts = starts_of(chain);
    std::vector<Relation> relations;
    for (std::size_t second = 1; second < chain.size(); ++second) {
        const Link& link = chain[second];
        for (std::size_t first = second - std::min(second, reach); first < second; ++first) {
            const bool same_node = node_of(chain, first) == node_of(chain, second);
            if (first == link.anchor && link.timing != Timing::during) {
                relations.push_back({first, second, link.timing, same_node});
            }
            // Of two that are timed to the same fault, either may come first.
            const auto [sooner, later] =
                starts[second] < starts[first] ? std::pair(second, first) : std::pair(first, second);
            const Duration gap = starts[later] - starts[sooner];
            const Duration length = moves_[chain[sooner].move].length;
            if (first == link.anchor ? overlaps(link.timing) : gap < length * 9 / 10) {
                const std::size_t stage = gap * stages / (length + 1ms);
                relations.push_back({sooner, later, Timing::during, same_node, std::min(stage, stages - 1)});
            }
        }
    }
    return relations;
}

Task Repertoire::task_of(const Chain& chain, Random& random) const {
    Task task;
    for (std::size_t index = 0; index < chain.size(); ++index) {
        const Link& link = chain[index];
        const Task& offered = moves_[link.move].offer.task;
        PlannedAction& action = task.actions.emplace_back(offered.actions.front());
        action.id = std::to_string(index + 1);
        action.recorded_nodes = {fmt::format("node-of-{}", node_of(chain, index) + 1)};
        task.name += (index == 0 ? "" : ", then ") + offered.name;
        if (index > 0) {
            action.after = moment_of(link);
            action.at = delay_of(chain, link);
            action.jitter = 0ms;
        }
    }
    return draw(std::move(task), random);
}

}  // namespace failover::explore
