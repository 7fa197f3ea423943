#include <numeric>

#include <failover/models/graph.hpp>

namespace failover::models {

Graph::Graph(Index nodes, const std::vector<Edge>& edges)
    : edges_(edges.size()), starts_(std::size_t{nodes} + 1) {
    for (const Edge& edge : edges) {
        ++starts_[edge.from];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Edge& edge : edges) {
        edges_[--starts_[edge.from]] = edge;
    }
}

Components::Components(const Graph& graph, Paths paths)
    : paths_(paths),
      shift_(paths == Paths::without_adjacent_rw ? 1 : 0),
      numbers_(std::size_t{graph.nodes()} << shift_, no_index) {
    // The stack is explicit, because a path can be as long as the history.
    struct Frame {
        Index vertex;
        Index visit;
        Index next_edge;
    };
    std::vector<Frame> frames;
    std::vector<Index> unassigned;
    std::vector<Index> lowest(numbers_.size(), no_index);  // the earliest visit that a vertex leads back to
    Index visits = 0;
    const auto enter = [&](Index vertex) {
        lowest[vertex] = visits;
        frames.push_back({vertex, visits++, 0});
        unassigned.push_back(vertex);
    };
    // Edges mostly lead forward in time, so starting from the end keeps each descent short.
    for (auto root = static_cast<Index>(numbers_.size()); root-- > 0;) {
        if (lowest[root] == no_index) {
            enter(root);
        }
        while (!frames.empty()) {
            Frame& frame = frames.back();
            const std::span<const Edge> edges = graph.leaving(frame.vertex >> shift_);
            if (frame.next_edge < edges.size()) {
                const Index next = follow(frame.vertex, edges[frame.next_edge]);
                if (next != no_index && lowest[next] == no_index) {
                    enter(next);
                    continue;
                }
                if (next != no_index && numbers_[next] == no_index) {
                    lowest[frame.vertex] = std::min(lowest[frame.vertex], lowest[next]);
                }
                ++frame.next_edge;
                continue;
            }
            if (lowest[frame.vertex] == frame.visit) {
                for (; numbers_[frame.vertex] == no_index; unassigned.pop_back()) {
                    numbers_[unassigned.back()] = count_;
                }
                ++count_;
            }
            frames.pop_back();
        }
    }
}

bool Components::on_cycle(const Edge& edge) const {
    const Index next = follow(edge.from << shift_, edge);
    return next != no_index && numbers_[next] == numbers_[edge.from << shift_];
}

// The vertex to which `edge` leads from `vertex`, or no_index if it may not be followed.
Index Components::follow(Index vertex, const Edge& edge) const {
    const bool rw = edge.dependency == Dependency::rw;
    const bool onward = edge.dependency == Dependency::onward;
    switch (paths_) {
        case Paths::ww_only:
            return edge.dependency == Dependency::ww ? edge.to : no_index;
        case Paths::without_rw:
            return rw || onward ? no_index : edge.to;
        case Paths::without_adjacent_rw:
            return rw && vertex % 2 == 1 ? no_index : 2 * edge.to + (rw || onward ? 1 : 0);
        case Paths::all:
            break;
    }
    return edge.to;
}

}  // namespace failover::models
