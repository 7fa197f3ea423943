#include <numeric>
#include <set>

#include <failover/history/sentence.hpp>
#include <failover/models/mutex.hpp>

namespace failover::models {

void Mutex::add(const Call& call) {
    const bool acquires = function_among(call, {"acquire", "release"}) == 0;
    if (call.completion != Completion::fail) {
        calls_.add(call);
        acquires_.push_back(acquires);
    }
}

// Acquires and releases alternate, and all of one kind have the same effect. So it is safe to let a call take
// effect only when it must, and, if one of the other kind has to come first, to choose the one that completes
// soonest.
Index Mutex::first_impossible() const {
    std::vector<Index> by_invocation(calls_.size());
    std::iota(by_invocation.begin(), by_invocation.end(), 0);
    std::ranges::sort(by_invocation, {}, [&](Index call) { return calls_[call].invoked; });
    auto next = by_invocation.begin();
    std::array<std::set<std::pair<Position, Index>>, 2> pending;  // releases and acquires, by deadline
    bool held = false;
    for (Index call = 0; call < calls_.size(); ++call) {
        if (!calls_[call].ok()) {
            continue;
        }
        for (; next != by_invocation.end() && calls_[*next].invoked < calls_[call].completed; ++next) {
            pending[acquires_[*next] ? 1 : 0].emplace(calls_[*next].deadline(), *next);
        }
        if (pending[acquires_[call] ? 1 : 0].erase({calls_[call].completed, call}) == 0) {
            continue;
        }
        if (held == acquires_[call]) {
            auto& opposite = pending[held ? 0 : 1];
            if (opposite.empty()) {
                return call;
            }
            opposite.erase(opposite.begin());
        }
        held = acquires_[call];
    }
    return no_index;
}

// The shortest span that ends with `impossible` and wholly holds two more calls of its kind than there are
// calls of the other kind that can fall into it. If there is none, the span is all of the history, which has
// one release too many.
std::vector<Index> Mutex::witness_of(Index impossible) const {
    const Position end = calls_[impossible].completed;
    std::vector<Index> same;
    std::vector<Index> opposite;
    for (Index call = 0; call < calls_.size(); ++call) {
        if (acquires_[call] == acquires_[impossible] && calls_[call].deadline() <= end) {
            same.push_back(call);
        } else if (acquires_[call] != acquires_[impossible] && calls_[call].invoked < end) {
            opposite.push_back(call);
        }
    }
    std::ranges::sort(same, std::greater(), [&](Index call) { return calls_[call].invoked; });
    std::ranges::sort(opposite, std::greater(), [&](Index call) { return calls_[call].deadline(); });
    std::size_t between = 0;
    for (std::size_t within = 1; within <= same.size(); ++within) {
        while (between < opposite.size() &&
               calls_[opposite[between]].deadline() > calls_[same[within - 1]].invoked) {
            ++between;
        }
        if (within >= between + 2) {
            same.resize(within);
            opposite.resize(between);
        }
    }
    same.insert(same.end(), opposite.begin(), opposite.end());
    return same;
}

Result Mutex::conclude(const Faults& faults) const {
    const Index impossible = first_impossible();
    if (impossible == no_index) {
        return {};
    }
    std::vector<Call> witness;
    for (const Index call : witness_of(impossible)) {
        witness.push_back(calls_.unpack(call, acquires_[call] ? "acquire" : "release", nullptr));
    }
    const auto deed = [](const Call& call) {
        return (call.name + "d the lock").append(history::outcome_remark(call.completion));
    };
    const bool acquires = acquires_[impossible];
    return {{violation(
        acquires ? "acquired-while-held" : "released-while-free",
        acquires ? "acquired while held: the lock was granted twice, and no release can have come between"
                 : "released while free: the lock was released when nobody can have held it",
        std::move(witness), deed, faults)}};
}

}  // namespace failover::models
