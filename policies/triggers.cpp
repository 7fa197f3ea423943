#include <failover/policies/triggers.hpp>

namespace failover::explore {
namespace {

constexpr std::size_t places = 1U << 18U;

// Guesses at what bugs are like. Most need one fault or two, and more often than not the type and target
// matter.
constexpr std::array share_by_faults{0.0, 0.15, 0.55, 0.3};
constexpr double detail_matters = 0.6;
constexpr double overlap_share = 0.7;
constexpr double moment_matters = 0.8;
// Late in a fault, it has had its whole effect, and the recovery from it falls within the next one.
constexpr std::array<double, stages> share_by_stage{0.1, 0.1, 0.65};
constexpr double share_by_election = 0.075;

double share_of(const Relation& relation) {
    return overlaps(relation.timing) ? overlap_share : 1 - overlap_share;
}

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
    hash = (hash + value + 1) * 0x9E3779B97F4A7C15ULL;
    return hash ^ (hash >> 29U);
}

// Another fault at the same time may hide a bug, as by stopping the writes that it would have lost.
double clarity_of(const std::vector<Relation>& relations, std::size_t first, std::size_t second) {
    const auto is_one = [&](std::size_t link) { return link == first || link == second; };
    const bool crowded = std::ranges::any_of(relations, [&](const Relation& other) {
        return overlaps(other.timing) && is_one(other.first) != is_one(other.second);
    });
    return crowded ? 0.75 : 1;
}

}  // namespace

Triggers::Triggers(const Repertoire& repertoire) : repertoire_(repertoire), tries_(places) {
    for (const Move& move : repertoire.moves()) {
        types_ = std::max(types_, static_cast<double>(move.type + 1));
        roles_ = std::max(roles_, static_cast<double>(move.role + 1));
    }
}

// Each trigger becomes two: one that needs this value, and one that takes any.
void Triggers::add_condition(Family& family, std::size_t value, double needs_it, double indifferent) {
    for (std::size_t index = family.size(); index-- > 0;) {
        const Trigger open = family[index];
        family[index] = {mixed(open.hash, 0), open.likelihood * indifferent, open.clarity};
        family.push_back({mixed(open.hash, value + 1), open.likelihood * needs_it, open.clarity});
    }
}

void Triggers::add_move(Family& family, std::size_t move) const {
    add_condition(family, repertoire_.moves()[move].type, detail_matters / types_, 1 - detail_matters);
    add_condition(family, repertoire_.moves()[move].role, detail_matters / roles_, 1 - detail_matters);
}

Triggers::Family Triggers::pair_triggers(const Chain& chain, const Relation& relation, double clarity) const {
    const bool together = overlaps(relation.timing);
    Family family{{mixed(2, together ? 1 : 0), share_by_faults[2] * share_of(relation), clarity}};
    add_move(family, chain[relation.first].move);
    add_move(family, chain[relation.second].move);
    // Faults at once do most harm on different nodes. After a heal, the node that is recovering is the frail
    // one.
    const bool same = relation.same_node && !repertoire_.moves()[chain[relation.second].move].one_node;
    add_condition(family, same ? 1 : 0, same != together ? 0.6 : 0.15, 0.25);
    if (relation.timing == Timing::during) {
        add_condition(family, relation.stage, moment_matters * share_by_stage.at(relation.stage),
                      1 - moment_matters);
    } else if (together) {
        add_condition(family, stages + static_cast<std::size_t>(relation.timing),
                      moment_matters * share_by_election, 1 - moment_matters);
    }
    return family;
}

Triggers::Family Triggers::triggers_in(const Chain& chain, const std::vector<Relation>& relations) const {
    Family all;
    const auto add = [&](const Family& family) { all.insert(all.end(), family.begin(), family.end()); };
    for (std::size_t link = 0; link < chain.size(); ++link) {
        Family single{{mixed(1, 0), share_by_faults[1], clarity_of(relations, link, link)}};
        add_move(single, chain[link].move);
        add(single);
    }
    for (const Relation& relation : relations) {
        add(pair_triggers(chain, relation, clarity_of(relations, relation.first, relation.second)));
        for (const Relation& next : relations) {
            if (next.first == relation.second) {
                const std::size_t shape =
                    (overlaps(relation.timing) ? 2 : 0) + (overlaps(next.timing) ? 1 : 0);
                Family triple{
                    {mixed(mixed(3, 0), shape), share_by_faults[3] * share_of(relation) * share_of(next), 1}};
                for (const std::size_t link : {relation.first, next.first, next.second}) {
                    add_move(triple, chain[link].move);
                }
                add(triple);
            }
        }
    }
    // One that the chain holds twice counts once, at its clearest.
    std::ranges::sort(all, std::greater(),
                      [](const Trigger& one) { return std::pair(one.hash, one.clarity); });
    all.erase(std::ranges::unique(all, {}, &Trigger::hash).begin(), all.end());
    return all;
}

double Triggers::promise(const Chain& chain) const {
    double promise = 0;
    for (const Trigger& trigger : triggers_in(chain, repertoire_.relations(chain))) {
        // A bug that is there may take several tries, so each miss only makes it less likely.
        const double doubt = 1 + static_cast<double>(tries_[trigger.hash % places]);
        promise += trigger.likelihood * trigger.clarity / (doubt * doubt);
    }
    return promise;
}

void Triggers::note(const Chain& chain, const std::vector<Relation>& relations) {
    for (const Trigger& trigger : triggers_in(chain, relations)) {
        tries_[trigger.hash % places] += static_cast<float>(trigger.clarity);
    }
}

}  // namespace failover::explore
