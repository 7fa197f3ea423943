#include <set>

#include <fmt/core.h>

#include <failover/policies/coverage.hpp>

namespace failover::explore {

void Coverage::add(const Chain& chain, const std::vector<Relation>& relations) {
    std::set<Pair> pairs;
    std::set<Triple> triples;
    for (const Relation& relation : relations) {
        const std::size_t first = chain[relation.first].move;
        const std::size_t second = chain[relation.second].move;
        pairs.emplace(first, relation.timing, second);
        for (const Relation& next : relations) {
            if (next.first == relation.second) {
                triples.emplace(first, overlaps(relation.timing), second, overlaps(next.timing),
                                chain[next.second].move);
            }
        }
    }
    std::ranges::for_each(pairs, [this](const Pair& pair) { ++pairs_[pair]; });
    std::ranges::for_each(triples, [this](const Triple& triple) { ++triples_[triple]; });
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
                const auto found = pairs_.find({first, timing, second});
                tasks.push_back(possible ? Json(found == pairs_.end() ? 0 : found->second) : Json());
                pairs += possible ? 1 : 0;
            }
            rows.push_back({{"first", moves[first].name}, {"when", to_string(timing)}, {"tasks", tasks}});
        }
    }
    return {{"pairs", {{"covered", pairs_.size()}, {"total", pairs}}},
            {"triples", {{"covered", triples_.size()}, {"total", ways_on * ways_on * moves.size()}}},
            {"columns", names_of(moves)},
            {"rows", rows}};
}

Json Coverage::triple_rows() const {
    constexpr std::size_t most_rows = 2000;
    const std::vector<Move>& moves = repertoire_.moves();
    Json rows = Json::array();
    for (const auto& [triple, tasks] : triples_) {
        const auto& [first, together, second, third_overlaps, third] = triple;
        const std::string both = fmt::format("{}, and {} it {}", moves[first].name,
                                             together ? "during" : "after", moves[second].name);
        const std::string when = third_overlaps ? "while the second lasts" : "after the second";
        if (rows.empty() || rows.back()["first"] != both || rows.back()["when"] != when) {
            if (rows.size() == most_rows) {
                break;
            }
            rows.push_back({{"first", both}, {"when", when}, {"tasks", std::vector<int>(moves.size())}});
        }
        rows.back()["tasks"][third] = tasks;
    }
    return rows;
}

}  // namespace failover::explore
