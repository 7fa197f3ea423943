// A cycle's kind follows from its `rw` edges, so a small automaton tracks those along a path. Components say
// which edges lie on cycles at all, and a breadth-first search from such an edge finds a short one.
//
// Real time needs no edges in the graph. Of two real-time edges A-B and C-D, either A precedes D or C
// precedes B, so every cycle can be shortened to one with a single such edge: a path of dependencies that
// ends at a transaction which had completed before the path's first one began.
#include <unordered_map>

#include <failover/models/cycles.hpp>

namespace failover::models {
namespace {

// Each is allowed by at least the levels that allow those before it.
enum class Shape : std::uint8_t { g0, g1c, g_single, g_nonadjacent, g2_item };

// What a path has had so far.
enum PathState : std::uint8_t {
    only_ww,
    no_rw,
    at_first_rw,
    past_first_rw,
    at_later_rw,
    past_later_rw,
    adjacent_rw
};
constexpr std::size_t path_states = 7;

PathState after(PathState state, Dependency dependency) {
    using Row = std::array<PathState, path_states>;
    static constexpr Row after_rw{at_first_rw, at_first_rw, adjacent_rw, at_later_rw,
                                  adjacent_rw, at_later_rw, adjacent_rw};
    static constexpr Row after_other{only_ww,       no_rw,         past_first_rw, past_first_rw,
                                     past_later_rw, past_later_rw, adjacent_rw};
    if (dependency == Dependency::onward) {
        return state;
    }
    if (dependency == Dependency::wr && state == only_ww) {
        return no_rw;
    }
    return (dependency == Dependency::rw ? after_rw : after_other)[state];
}

Shape shape_of(PathState state) {
    static constexpr std::array<Shape, path_states> by_state{
        Shape::g0,       Shape::g1c,           Shape::g_single,
        Shape::g_single, Shape::g_nonadjacent, Shape::g_nonadjacent,
        Shape::g2_item};
    return by_state[state];
}

Shape shape_of(const Cycle& cycle) {
    PathState state = only_ww;
    for (const Edge& edge : cycle) {
        state = after(state, edge.dependency);
    }
    return state == at_later_rw && cycle.front().dependency == Dependency::rw ? Shape::g2_item
                                                                              : shape_of(state);
}

ListAnomaly anomaly_of(Shape shape, bool realtime) {
    constexpr std::array plain{ListAnomaly::g0, ListAnomaly::g1c, ListAnomaly::g_single,
                               ListAnomaly::g_nonadjacent, ListAnomaly::g2_item};
    constexpr std::array timed{ListAnomaly::g0_realtime, ListAnomaly::g1c_realtime,
                               ListAnomaly::g_single_realtime, ListAnomaly::g_nonadjacent_realtime,
                               ListAnomaly::g2_item_realtime};
    return (realtime ? timed : plain).at(static_cast<std::size_t>(shape));
}

// Cuts a closed walk at each transaction that it visits twice. If the walk has no adjacent `rw`, one of the
// two parts has none either, so the part that is kept is never allowed by more levels than the walk.
Cycle without_repeats(Cycle walk, Shape wanted) {
    std::unordered_map<Index, std::ptrdiff_t> places;
    for (std::ptrdiff_t place = 0; place < std::ssize(walk); ++place) {
        const auto [earlier, is_new] = places.emplace(walk[place].from, place);
        if (!is_new) {
            Cycle inner(walk.begin() + earlier->second, walk.begin() + place);
            walk.erase(walk.begin() + earlier->second, walk.begin() + place);
            if (shape_of(walk) != wanted &&
                (shape_of(inner) == wanted || shape_of(inner) <= shape_of(walk))) {
                return inner;
            }
            places.clear();
            place = -1;
        }
    }
    return walk;
}

class CycleSearch {
public:
    CycleSearch(const Graph& graph, const CallStore& transactions)
        : graph_(graph), transactions_(transactions), components_(graph, Paths::all) {}

    std::map<ListAnomaly, Cycle> run() {
        if (components_.acyclic()) {
            search_real_time();
        } else {
            search_dependencies();
        }
        return std::move(found_);
    }

private:
    struct Visit {
        const Edge* edge;
        Index previous;
        Index length;
        PathState state;
    };

    void search_dependencies() {
        const auto edges_on_cycles = [&](const Components& components, Dependency dependency) {
            std::vector<Edge> edges;
            std::ranges::copy_if(graph_.edges(), std::back_inserter(edges), [&](const Edge& edge) {
                return edge.dependency == dependency && components.on_cycle(edge);
            });
            return edges;
        };
        search(edges_on_cycles({graph_, Paths::ww_only}, Dependency::ww), Shape::g0);
        search(edges_on_cycles({graph_, Paths::without_rw}, Dependency::wr), Shape::g1c);
        const std::vector<Edge> lone = edges_on_cycles({graph_, Paths::without_adjacent_rw}, Dependency::rw);
        search(lone, Shape::g_single);
        search(lone, Shape::g_nonadjacent);
        search(edges_on_cycles(components_, Dependency::rw), Shape::g2_item);
    }

    // Goes through the nodes in the order of their dependencies. For each state, it carries along the
    // transaction that began last among those from which a path leads here.
    void search_real_time() {
        struct Origin {
            Position invoked = 0;
            Index transaction = no_index;
        };
        std::vector<Index> order(graph_.nodes());
        for (Index node = 0; node < graph_.nodes(); ++node) {
            order[graph_.nodes() - 1 - components_.of(node)] = node;
        }
        std::vector<std::array<Origin, path_states>> origins(graph_.nodes());
        std::map<Shape, std::vector<Edge>> starts;
        for (const Index node : order) {
            const bool junction = node >= transactions_.size();
            if (!junction && origins[node][only_ww].invoked < transactions_[node].invoked) {
                origins[node][only_ww] = {transactions_[node].invoked, node};
            }
            for (std::size_t number = 0; number < path_states; ++number) {
                const auto state = static_cast<PathState>(number);
                const Origin origin = origins[node][state];
                if (!junction && origin.invoked > transactions_[node].deadline()) {
                    starts[shape_of(state)].push_back(
                        {node, origin.transaction, no_index, Dependency::realtime});
                }
                for (const Edge& edge : graph_.leaving(node)) {
                    Origin& next = origins[edge.to][after(state, edge.dependency)];
                    next = origin.invoked > next.invoked ? origin : next;
                }
            }
        }
        origins = {};
        for (const auto& [shape, edges] : starts) {
            search(edges, shape);
        }
    }

    // A few steps from every start come first, so that one short cycle is found in a tangle of long ones. The
    // last round takes at least one start to its end.
    void search(const std::vector<Edge>& starts, Shape shape) {
        constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
        constexpr std::size_t for_a_shorter_one = 200'000;
        const std::size_t per_round = 1'000'000 + 2 * graph_.edges().size();
        const std::size_t least_length = shape == Shape::g_nonadjacent ? 4 : 2;
        bool closed = false;
        for (const auto& [per_start, per_all] :
             {std::pair{std::size_t{64}, unlimited}, {4096, per_round}, {unlimited, per_round}}) {
            std::size_t shortest = unlimited;
            std::size_t limit = per_all;
            steps_ = 0;
            for (auto start = starts.begin();
                 start != starts.end() && steps_ < limit && shortest > least_length; ++start) {
                Cycle walk = shortest_walk(*start, shape, shortest, per_start);
                if (walk.empty()) {
                    continue;
                }
                limit = std::exchange(closed, true) ? limit : steps_ + for_a_shorter_one;
                Cycle cycle = without_repeats(std::move(walk), shape);
                shortest = shape_of(cycle) == shape ? cycle.size() : shortest;
                Cycle& kept = found_[anomaly_of(shape_of(cycle), start->dependency == Dependency::realtime)];
                if (kept.empty() || cycle.size() < kept.size()) {
                    kept = std::move(cycle);
                }
            }
            if (closed) {
                return;
            }
        }
    }

    // A closed walk of that shape which begins with `first` and has fewer than `too_long` edges, or an empty
    // one. If `first` is of real time, the walk may begin at any transaction that completed early enough.
    Cycle shortest_walk(const Edge& first, Shape shape, std::size_t too_long, std::size_t most_steps) {
        const bool realtime = first.dependency == Dependency::realtime;
        visited_by_.resize(std::size_t{graph_.nodes()} * path_states);
        ++searches_;
        visits_.assign(1, {&first, no_index, 1, after(only_ww, first.dependency)});
        std::size_t steps = 0;
        for (Index next = 0; next < visits_.size(); ++next) {
            const Visit visit = visits_[next];
            for (const Edge& edge : graph_.leaving(visit.edge->to)) {
                const Index length = visit.length + (edge.dependency == Dependency::onward ? 0 : 1);
                ++steps_;
                if (++steps > most_steps) {
                    return {};
                }
                const PathState state = after(visit.state, edge.dependency);
                if (length >= too_long || shape_of(state) > shape ||
                    (!realtime && components_.of(edge.to) != components_.of(first.from)) ||
                    std::exchange(visited_by_[edge.to * path_states + state], searches_) == searches_) {
                    continue;
                }
                visits_.push_back({&edge, next, length, state});
                if (closes(first, edge.to, state, shape)) {
                    return walk_to_last_visit();
                }
            }
        }
        return {};
    }

    bool closes(const Edge& first, Index node, PathState state, Shape shape) const {
        if (first.dependency == Dependency::realtime) {
            return shape_of(state) == shape && node < transactions_.size() &&
                   transactions_[node].deadline() < transactions_[first.to].invoked;
        }
        // A walk that has an `rw` begins with one, which is then adjacent to one at the end.
        return node == first.from && (state == at_later_rw ? Shape::g2_item : shape_of(state)) == shape;
    }

    Cycle walk_to_last_visit() const {
        Cycle walk;
        Index to = visits_.back().edge->to;
        for (auto at = static_cast<Index>(visits_.size() - 1); at != no_index; at = visits_[at].previous) {
            if (const Edge& edge = *visits_[at].edge; edge.dependency != Dependency::onward) {
                walk.push_back({edge.from, std::exchange(to, edge.from), edge.step, edge.dependency});
            }
        }
        std::ranges::reverse(walk);
        walk.front().from = walk.back().to;
        return walk;
    }

    const Graph& graph_;
    const CallStore& transactions_;
    Components components_;
    std::map<ListAnomaly, Cycle> found_;
    std::vector<Visit> visits_;
    std::vector<Index> visited_by_;  // by node and state: the number of the latest search that came there
    Index searches_ = 0;
    std::size_t steps_ = 0;  // of this round
};

}  // namespace

std::map<ListAnomaly, Cycle> find_cycles(const Graph& graph, const CallStore& transactions) {
    return CycleSearch(graph, transactions).run();
}

}  // namespace failover::models
