// Which combinations of faults have been tried, and which of those really came about. Its size is bounded by
// the number of combinations. Belongs to one thread.
#pragma once

#include <array>

#include <failover/policies/chain.hpp>

namespace failover::explore {

class Coverage {
public:
    // `repertoire` must outlive this object.
    explicit Coverage(const Repertoire& repertoire) : repertoire_(repertoire) {}

    // How much that is new `chain` promises.
    double novelty(const Chain& chain) const;
    void tried(const Chain& chain);
    // `overlaps` is the task's figure of that name: for each proven action, those that were in force then.
    void ran(const Chain& chain, const Json& overlaps);

    // The fields of a `coverage` event that tell of pairs and triples.
    Json table() const;

private:
    // Whole pairs and triples are what is reported. Their parts are counted too, since many a bug needs only
    // some fault on the leader, or a certain fault after any other.
    enum Aspect : std::size_t {
        single,
        pair,
        triple,
        variant,
        order,
        lead,
        follow,
        types,
        roles,
        role_triple
    };
    using Combination = std::array<std::size_t, 6>;  // an Aspect, then what it says

    std::vector<Combination> combinations(const Chain& chain, const std::vector<Relation>& relations) const;

    const Repertoire& repertoire_;
    std::map<Combination, std::int64_t> tried_;
    std::map<Combination, std::int64_t> covered_;
};

}  // namespace failover::explore
