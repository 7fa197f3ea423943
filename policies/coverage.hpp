// Which pairs and triples of faults really came about, for the report. Its size is bounded by the number of
// those. Belongs to one thread.
#pragma once

#include <failover/policies/chain.hpp>

namespace failover::explore {

class Coverage {
public:
    // `repertoire` must outlive this object.
    explicit Coverage(const Repertoire& repertoire) : repertoire_(repertoire) {}

    void add(const Chain& chain, const std::vector<Relation>& relations);

    // The fields of a `coverage` event that tell of pairs, and the count of triples.
    Json table() const;
    // A row for each two faults and timing that began a triple.
    Json triple_rows() const;

private:
    // Moves, with a timing between each two. A triple tells only whether they overlap.
    using Pair = std::tuple<std::size_t, Timing, std::size_t>;
    using Triple = std::tuple<std::size_t, bool, std::size_t, bool, std::size_t>;

    const Repertoire& repertoire_;
    std::map<Pair, std::int64_t> pairs_;
    std::map<Triple, std::int64_t> triples_;
};

}  // namespace failover::explore
