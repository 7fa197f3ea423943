// The dependencies between transactions. Once it is built, threads may share a graph.
#pragma once

#include <span>

#include <failover/models/call_store.hpp>

namespace failover::models {

// Why one transaction comes before another.
enum class Dependency : std::uint8_t {
    ww,        // the other appended after it
    wr,        // the other read what it appended
    rw,        // it read a list without what the other appended
    realtime,  // it completed before the other began; only in a cycle, never in a graph
    onward,    // continues an `rw` from a junction
};

struct Edge {
    Index from;
    Index to;
    Index step;  // the later append of `ww`, and the read of `wr` and `rw`
    Dependency dependency;
};

// The first nodes are the transactions, by their index. Any others are junctions: where many readers all
// missed many appends, the edges go through one junction, so that their number stays linear.
class Graph {
public:
    Graph(Index nodes, const std::vector<Edge>& edges);

    Index nodes() const { return static_cast<Index>(starts_.size() - 1); }
    const std::vector<Edge>& edges() const { return edges_; }
    std::span<const Edge> leaving(Index node) const {
        return std::span(edges_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
    }

private:
    std::vector<Edge> edges_;  // by `from`
    std::vector<Index> starts_;
};

// The paths that a search for components may follow.
enum class Paths { ww_only, without_rw, without_adjacent_rw, all };

// The strongly connected components of a graph, by Tarjan's method.
class Components {
public:
    Components(const Graph& graph, Paths paths);

    // Whether a closed walk of the chosen kind has this edge. With `without_adjacent_rw`, the edge is an
    // `rw`.
    bool on_cycle(const Edge& edge) const;
    // The rest is not for `without_adjacent_rw`. No edge leads to a component with a higher number.
    Index of(Index node) const { return numbers_[node]; }
    bool acyclic() const { return count_ == numbers_.size(); }

private:
    Index follow(Index vertex, const Edge& edge) const;

    Paths paths_;
    // Without adjacent `rw`, each node makes two vertices, of which the odd one is entered by an `rw`.
    Index shift_;
    std::vector<Index> numbers_;  // by vertex
    Index count_ = 0;
};

}  // namespace failover::models
