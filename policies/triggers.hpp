// What might set off a bug that nobody knows yet, and how well each such trigger has been tried. A trigger is
// one, two or three faults in order, with any of their types, targets and timings left open: "some fault on a
// follower, then a kill of the same node". Its size is fixed. Belongs to one thread.
#pragma once

#include <failover/policies/chain.hpp>

namespace failover::explore {

class Triggers {
public:
    // `repertoire` must outlive this object.
    explicit Triggers(const Repertoire& repertoire);

    // In proportion to the chance that `chain` meets a bug which the chains before it did not.
    double promise(const Chain& chain) const;
    // Called for the relations that were planned, and again for those that came about. So one that did not
    // come about gets another try, but not for ever.
    void note(const Chain& chain, const std::vector<Relation>& relations);

private:
    struct Trigger {
        std::uint64_t hash;
        double likelihood;  // that a bug has this one
        double clarity;     // with which the chain tries it
    };
    using Family = std::vector<Trigger>;

    static void add_condition(Family& family, std::size_t value, double needs_it, double indifferent);
    void add_move(Family& family, std::size_t move) const;
    Family pair_triggers(const Chain& chain, const Relation& relation, double clarity) const;
    Family triggers_in(const Chain& chain, const std::vector<Relation>& relations) const;

    const Repertoire& repertoire_;
    double types_ = 1;
    double roles_ = 1;
    std::vector<float> tries_;  // by hash; two that share a place only make each other seem better tried
};

}  // namespace failover::explore
