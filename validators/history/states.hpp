// The states of one register that a search must tell apart: the values that some operation observes, and
// their beginnings, from which appends can lead there. All other values are one state, `unobserved`. An
// instance belongs to one thread.
#pragma once

#include <unordered_map>

#include <failover/history/history.hpp>

namespace failover::history {

using State = std::uint32_t;
constexpr State unobserved = 0;

class States {
public:
    // `values` outlives this object and does not grow.
    States(const Symbols& values, const Operations& operations);

    State initial() const { return initial_; }
    State of(Symbol value);
    State after_append(State state, Symbol suffix);
    std::size_t size() const { return prefixes_.size(); }

private:
    // The first `length` bytes of the spellings from `first` up to `end`, which are all that begin so.
    struct Prefix {
        std::uint32_t first = 0;
        std::uint32_t end = 0;
        std::uint32_t length = 0;
    };

    State extend(Prefix prefix, std::string_view text);

    const Symbols& values_;
    std::vector<std::string_view> spellings_;  // sorted
    std::vector<Prefix> prefixes_{Prefix{}};   // by state
    std::unordered_map<std::uint64_t, State> by_prefix_;
    std::unordered_map<Symbol, State> by_value_;
    State initial_ = unobserved;
};

}  // namespace failover::history
