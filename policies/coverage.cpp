#include <set>

#include <failover/policies/coverage.hpp>

namespace failover::explore {
namespace {

template <typename Counts, typename Key>
std::int64_t count_in(const Counts& counts, const Key& key) {
    const auto found = counts.find(key);
    return found == counts.end() ? 0 : found->second;
}

std::size_t code(Timing timing) {
    return static_cast<std::size_t>(timing);
}

std::size_t code(bool flag) {
    return flag ? 1 : 0;
}

}  // namespace

std::vector<Coverage::Combination> Coverage::combinations(const Chain& chain,
                                                          const std::vector<Relation>& relations) const {
    const std::vector<Move>& moves = repertoire_.moves();
    std::set<Combination> found;
    for (const Link& link : chain) {
        found.insert({single, link.move});
    }
    for (const Relation& relation : relations) {
        const std::size_t a = chain[relation.first].move;
        const std::size_t b = chain[relation.second].move;
        const std::size_t when = code(relation.timing);
        const std::size_t same = code(relation.same_node && !moves[b].one_node);
        const std::size_t overlap = code(overlaps(relation.timing));
        found.insert({{pair, a, when, b},
                      {variant, a, when, b, same, code(relation.late)},
                      {order, a, overlap, b},
                      {lead, a, when, moves[b].role, same},
                      {follow, moves[a].role, when, b, same},
                      {types, moves[a].type, overlap, moves[b].type, same},
                      {roles, moves[a].role, when, moves[b].role, same}});
        for (const Relation& next : relations) {
            if (next.first == relation.second) {
                const std::size_t c = chain[next.second].move;
                const std::size_t then = code(overlaps(next.timing));
                found.insert({{triple, a, overlap, b, then, c},
                              {role_triple, moves[a].role, overlap, moves[b].role, then, moves[c].role}});
            }
        }
    }
    return {found.begin(), found.end()};
}

double Coverage::novelty(const Chain& chain) const {
    const std::vector<Relation> relations = repertoire_.relations(chain);
    double novelty = 0;
    for (const Combination& combination : combinations(chain, relations)) {
        // One that was planned and did not come about deserves another try, but not for ever.
        const double seen =
            1 + static_cast<double>(count_in(tried_, combination) + count_in(covered_, combination));
        // Which fault meets which counts for most, or the leader's many moments would crowd out the rest.
        novelty += (combination[0] == order ? 4 : 1) / (seen * seen);
    }
    // Faults that pile up take a cluster furthest from what it was built for, and chance alone makes many.
    return novelty *
           (1 + 0.5 * static_cast<double>(std::ranges::count(relations, Timing::during, &Relation::timing)));
}

void Coverage::tried(const Chain& chain) {
    for (const Combination& combination : combinations(chain, repertoire_.relations(chain))) {
        ++tried_[combination];
    }
}

void Coverage::ran(const Chain& chain, const Json& overlaps_seen) {
    std::vector<Relation> relations = repertoire_.relations(chain);
    std::erase_if(relations, [&](const Relation& relation) {
        const std::string first = std::to_string(relation.first + 1);
        const std::string second = std::to_string(relation.second + 1);
        // A wait for an election that does not come ends with the fault, so there is no overlap then.
        return !overlaps_seen.contains(first) || !overlaps_seen.contains(second) ||
               contains(overlaps_seen[second], first) != overlaps(relation.timing);
    });
    for (const Combination& combination : combinations(chain, relations)) {
        ++covered_[combination];
    }
}

Json Coverage::table() const {
    const std::vector<Move>& moves = repertoire_.moves();
    Json rows = Json::array();
    std::size_t pairs = 0;
    std::size_t ways_on = 0;  // from a move to the next, counting only whether they overlap
    for (std::size_t first = 0; first < moves.size(); ++first) {
        ways_on += contains(moves[first].timings, Timing::during) ? 2 : 1;
        for (const Timing timing : moves[first].timings) {
            Json tasks = Json::array();
            for (std::size_t second = 0; second < moves.size(); ++second) {
                const bool possible = repertoire_.can_follow(first, timing, second);
                const Combination combination{pair, first, code(timing), second};
                tasks.push_back(possible ? Json(count_in(covered_, combination)) : Json());
                pairs += code(possible);
            }
            rows.push_back({{"first", moves[first].name}, {"when", to_string(timing)}, {"tasks", tasks}});
        }
    }
    const auto covered = [this](Aspect aspect) {
        return std::distance(covered_.lower_bound({aspect}), covered_.lower_bound({aspect + 1}));
    };
    return {{"pairs", {{"covered", covered(pair)}, {"total", pairs}}},
            {"triples", {{"covered", covered(triple)}, {"total", ways_on * ways_on * moves.size()}}},
            {"columns", names_of(moves)},
            {"rows", rows}};
}

}  // namespace failover::explore
