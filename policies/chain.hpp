// The plans among which the exploring policy chooses: single actions in a chain, each timed to one before it.
// A Repertoire never changes, so threads may share it.
#pragma once

#include <failover/core/target.hpp>
#include <failover/policies/policies.hpp>

namespace failover::explore {

// When a fault strikes, seen from an earlier one.
enum class Timing { during, election, elected, healed, catching_up };

// "during the election".
std::string_view to_string(Timing timing);

constexpr bool overlaps(Timing timing) {
    return timing <= Timing::elected;
}

// An offer of one action.
struct Move {
    Offer offer;
    Target target;
    std::string name;  // "KillProcess of db on role:leader"
    // Equal for moves with the same type of fault, and for those with the same target.
    std::size_t type = 0;
    std::size_t role = 0;
    bool one_node = false;  // its target leaves no choice
    bool on_all = false;    // the nodes of its service
    bool on_leader = false;
    bool on_process = false;
    bool ends_process = false;
    Duration length{};
    std::vector<Timing> timings;  // at which another can follow it
};

struct Link {
    std::size_t move = 0;
    // The rest means nothing for the first link.
    std::size_t anchor = 0;  // an earlier link
    Timing timing = Timing::during;
    bool same_node = false;  // as the anchor, if the target allows; otherwise another node is preferred
    double lateness = 0;     // from 0 to 1, within what the timing allows
};

using Chain = std::vector<Link>;

// A fault's length is told in this many parts.
constexpr std::size_t stages = 3;

// How two links of a chain stand to each other.
struct Relation {
    std::size_t first;
    std::size_t second;
    Timing timing;
    bool same_node;
    std::size_t stage = 0;  // of the first fault, when the second begins
};

class Repertoire {
public:
    // Takes the offers that are not whole tasks.
    Repertoire(const Context& context, const std::vector<Offer>& offers);

    const std::vector<Move>& moves() const { return moves_; }
    // A fault cannot strike a leader while there is none, or a process that may well be dead.
    bool can_follow(std::size_t first, Timing timing, std::size_t second) const;

    // Draws the links from position `kept` on, until there are `size`.
    Chain completed(Chain chain, std::size_t kept, std::size_t size, Random& random) const;
    // Those that were asked for, and those that should follow from the links' times.
    std::vector<Relation> relations(const Chain& chain) const;
    // Link N becomes the action with the id N + 1.
    Task task_of(const Chain& chain, Random& random) const;

private:
    Link link_after(const Chain& chain, Random& random) const;
    bool meets_dead_process(std::size_t first, std::size_t second) const;
    bool is_possible(const Chain& chain) const;
    bool can_share_node(const Chain& chain, const Link& link) const;
    Duration delay_of(const Chain& chain, const Link& link) const;
    std::vector<Duration> starts_of(const Chain& chain) const;

    std::vector<Move> moves_;
    std::vector<double> weights_;
    bool some_clash_ = false;
};

}  // namespace failover::explore
