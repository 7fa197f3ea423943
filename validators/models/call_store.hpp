// The calls on one key without their functions and values, in 40 bytes each. An instance belongs to one
// thread.
#pragma once

#include <failover/history/symbols.hpp>
#include <failover/models/judge.hpp>

namespace failover::models {

// A JSON value as an integer. Equal values are equal atoms, and all but the very lowest integers stand for
// themselves, so the common case needs no table.
using Atom = std::int64_t;

class Atoms {
public:
    static bool stands_for_itself(std::int64_t number) { return number > first_symbol + history::never; }
    static Atom of_symbol(history::Symbol symbol) { return first_symbol + symbol; }

    Atom of(const Json& value);
    Json to_json(Atom atom) const;
    history::Symbols& symbols() { return symbols_; }
    const history::Symbols& symbols() const { return symbols_; }

private:
    static constexpr Atom first_symbol = std::numeric_limits<Atom>::min();

    history::Symbols symbols_;
};

// A place in a CallStore or in a table beside it.
using Index = std::uint32_t;
constexpr Index no_index = std::numeric_limits<Index>::max();

struct StoredCall {
    history::Time began;
    history::Time ended;
    Atom process;
    Position invoked;
    Position completed;
    history::Symbol node;
    Completion completion;
    bool final;

    bool ok() const { return completion == Completion::ok; }
    // By when it has taken effect, if it does at all.
    Position deadline() const { return ok() ? completed : history::never; }
};

class CallStore {
public:
    Index add(const Call& call);
    Call unpack(Index index, std::string function, Json value) const;

    const StoredCall& operator[](Index index) const { return calls_[index]; }
    Index size() const { return static_cast<Index>(calls_.size()); }
    Atoms& atoms() { return atoms_; }
    const Atoms& atoms() const { return atoms_; }

private:
    std::vector<StoredCall> calls_;
    Atoms atoms_;
    Json key_ = nullptr;
};

}  // namespace failover::models
