// Successful operations are dealt into lanes in which none overlap, so each lane is taken in order and a
// situation is one cursor per lane. The earliest completion not yet taken is the frontier; any lane's next
// step that was invoked before it may come next. Unknown operations with the same effect share a lane too,
// and are taken only where something could observe them.
#include <algorithm>
#include <map>
#include <queue>

#include <failover/history/memo.hpp>
#include <failover/history/search.hpp>
#include <failover/history/states.hpp>

namespace failover::history {
namespace {

constexpr State any_state = ~State{0};

struct Step {
    Position invoked = never;
    Position completed = never;
    State from = any_state;
    State to = any_state;         // an append's depends on the state before
    Symbol suffix = null_symbol;  // of an append

    bool overwrites() const { return from == any_state && to != any_state; }
    bool only_looks() const { return from != any_state && from == to; }
};

using LaneIndex = std::uint32_t;

// What is left to take, for one state. Kept only if there are no appends.
struct Demand {
    std::int32_t observers = 0;  // successful ones
    std::int32_t producers = 0;
    std::int32_t ready_readers = 0;  // scratch for forced_move()
    bool unknown_observer = false;
};

// One register's operations as lanes, each ending in a step that is never ready.
struct Lanes {
    States states;
    bool appends;
    std::vector<std::vector<Step>> steps;  // the lanes of successful operations come first
    LaneIndex successful = 0;
    std::vector<Demand> demand;
    // The lanes of unknown operations, by when to try them.
    std::unordered_multimap<State, LaneIndex> swaps_from;
    std::unordered_map<State, LaneIndex> writes_of;
    std::vector<LaneIndex> always;

    Lanes(const Symbols& values, const Operations& operations)
        : states(values, operations),
          appends(std::ranges::count(operations, Function::append, &Operation::function) > 0) {
        deal_successful(operations);
        deal_unknown(operations);
        count_demand();
        for (LaneIndex lane = successful; lane < steps.size(); ++lane) {
            const Step& step = steps[lane].front();
            if (step.from != any_state) {
                swaps_from.emplace(step.from, lane);
            } else if (appends || demand[step.to].unknown_observer) {
                always.push_back(lane);
            } else {
                writes_of.emplace(step.to, lane);
            }
        }
        for (std::vector<Step>& lane : steps) {
            lane.emplace_back();
        }
    }

    Step step_of(const Operation& operation) {
        Step step{operation.invoked, operation.deadline()};
        if (operation.function == Function::append) {
            step.suffix = operation.value;
        } else {
            step.from = operation.observes() ? states.of(operation.observed()) : any_state;
            step.to = states.of(operation.value);
        }
        return step;
    }

    void deal_successful(const Operations& operations) {
        using FreeAfter = std::pair<Position, LaneIndex>;
        std::priority_queue<FreeAfter, std::vector<FreeAfter>, std::greater<>> lanes;
        for (const Operation* operation : operations) {
            if (!operation->ok()) {
                continue;
            }
            LaneIndex lane = successful;
            if (!lanes.empty() && lanes.top().first < operation->invoked) {
                lane = lanes.top().second;
                lanes.pop();
            } else {
                steps.resize(++successful);
            }
            steps[lane].push_back(step_of(*operation));
            lanes.emplace(operation->completed, lane);
        }
    }

    void deal_unknown(const Operations& operations) {
        std::map<std::tuple<State, State, Symbol>, std::vector<Step>> by_effect;
        for (const Operation* operation : operations) {
            if (operation->ok()) {
                continue;
            }
            if (const Step step = step_of(*operation); step.to != unobserved && !step.only_looks()) {
                by_effect[{step.from, step.to, step.suffix}].push_back(step);
            }
        }
        for (auto& [effect, lane] : by_effect) {
            steps.push_back(std::move(lane));
        }
    }

    void count_demand() {
        demand.resize(appends ? 0 : states.size());
        for (LaneIndex lane = 0; lane < steps.size() && !appends; ++lane) {
            for (const Step& step : steps[lane]) {
                adjust_demand(step, 1);
                if (lane >= successful && step.from != any_state) {
                    demand[step.from].unknown_observer = true;
                }
            }
        }
    }

    void adjust_demand(const Step& step, std::int32_t change) {
        if (!appends) {
            if (step.from != any_state && step.completed != never) {
                demand[step.from].observers += change;
            }
            demand[step.to].producers += step.only_looks() ? 0 : change;
        }
    }
};

class Search {
public:
    // With `reuse_unknown`, an unknown operation may take effect any number of times. That allows more than
    // the truth, so only "violated" can be believed, but it is found without trying combinations of them.
    Search(Lanes lanes, bool reuse_unknown)
        : lanes_(std::move(lanes)),
          reuse_unknown_(reuse_unknown),
          key_(1 + (lanes_.successful + 63) / 64),
          memo_(key_.size(), lanes_.steps.size()),
          state_(lanes_.states.initial()) {
        for (const std::vector<Step>& lane : lanes_.steps) {
            heads_.push_back(lane.data());
        }
    }

    Answer run(const SearchLimits& limits) {
        for (std::uint32_t turn = 1; find_ready(); ++turn) {
            const std::size_t first_move = moves_.size();
            list_moves();
            if (!advance(first_move)) {
                return Answer::violated;
            }
            if (turn % 256 == 0 && Clock::now() >= limits.deadline) {
                return Answer::out_of_time;
            }
            // A growing vector briefly holds its old content beside room for twice as much.
            if (memo_.bytes() + moves_.capacity() * sizeof(LaneIndex) > limits.bytes / 2) {
                return Answer::out_of_memory;
            }
        }
        return Answer::holds;
    }

private:
    struct Taken {
        LaneIndex lane;
        State before;
        std::size_t first_move;  // where its untried alternatives begin in moves_
    };

    // Returns false if every successful operation has been taken.
    bool find_ready() {
        frontier_ = never;
        for (LaneIndex lane = 0; lane < lanes_.successful; ++lane) {
            frontier_ = std::min(frontier_, heads_[lane]->completed);
        }
        ready_.clear();
        for (LaneIndex lane = 0; lane < lanes_.successful; ++lane) {
            if (heads_[lane]->invoked < frontier_) {
                ready_.push_back(lane);
            }
        }
        return frontier_ != never;
    }

    // Whether nothing can observe `state` once `readers` more reads of it have been taken.
    bool is_finished(State state, std::int32_t readers) const {
        if (lanes_.appends) {
            return state == unobserved;
        }
        return lanes_.demand[state].observers == readers && !lanes_.demand[state].unknown_observer;
    }

    // A step that can be moved to the front of any valid order, so that no other need be tried: a read of the
    // present state, or, if that state is of no more use, a write whose readers are all ready.
    std::optional<LaneIndex> forced_move() {
        for (const LaneIndex lane : ready_) {
            if (heads_[lane]->only_looks() && heads_[lane]->from == state_) {
                return lane;
            }
        }
        if (!is_finished(state_, 0)) {
            return std::nullopt;
        }
        count_ready_readers(1);
        const auto found = std::ranges::find_if(ready_, [&](LaneIndex lane) {
            const Step& step = *heads_[lane];
            return step.overwrites() &&
                   is_finished(step.to, lanes_.appends ? 0 : lanes_.demand[step.to].ready_readers);
        });
        count_ready_readers(-1);
        return found == ready_.end() ? std::nullopt : std::optional(*found);
    }

    void count_ready_readers(std::int32_t change) {
        for (const LaneIndex lane : ready_) {
            if (!lanes_.appends && heads_[lane]->only_looks()) {
                lanes_.demand[heads_[lane]->from].ready_readers += change;
            }
        }
    }

    // The frontier and the lanes that are ready determine every cursor of a successful lane.
    bool is_new_situation() {
        std::ranges::fill(key_, 0);
        key_[0] = std::uint64_t{frontier_} << 32 | state_;
        for (const LaneIndex lane : ready_) {
            key_[1 + lane / 64] |= std::uint64_t{1} << lane % 64;
        }
        return memo_.visit(key_);
    }

    // Moves are tried from the back: the most urgent successful step first, unknown ones last.
    void list_moves() {
        if (const auto lane = forced_move()) {
            moves_.push_back(*lane);
            return;
        }
        if (!is_new_situation()) {
            return;
        }
        list_unknown_moves();
        std::ranges::sort(ready_, std::greater(), [&](LaneIndex lane) { return heads_[lane]->completed; });
        for (const LaneIndex lane : ready_) {
            if (heads_[lane]->from == any_state || heads_[lane]->from == state_) {
                moves_.push_back(lane);
            }
        }
    }

    void list_unknown_moves() {
        const auto offer = [&](LaneIndex lane) {
            if (heads_[lane]->invoked < frontier_) {
                if (const State next = state_after(*heads_[lane]); next != unobserved && next != state_) {
                    moves_.push_back(lane);
                }
            }
        };
        std::ranges::for_each(lanes_.always, offer);
        for (auto [swap, end] = lanes_.swaps_from.equal_range(state_); swap != end; ++swap) {
            offer(swap->second);
        }
        for (const LaneIndex lane : ready_) {
            if (const auto write = lanes_.writes_of.find(heads_[lane]->from);
                write != lanes_.writes_of.end()) {
                offer(write->second);
            }
        }
    }

    State state_after(const Step& step) {
        return step.to == any_state ? lanes_.states.after_append(state_, step.suffix) : step.to;
    }

    // Takes the next untried move, going back as far as it must. Returns false if there is none.
    bool advance(std::size_t first_move) {
        while (true) {
            if (moves_.size() > first_move) {
                take(moves_.back(), first_move);
                moves_.pop_back();
                if (!strands_observers(path_.back().before)) {
                    return true;
                }
            } else if (path_.empty()) {
                return false;
            }
            first_move = take_back();
        }
    }

    // Whether the state just left is still to be observed, and nothing can bring it back.
    bool strands_observers(State left) const {
        return !lanes_.appends && left != state_ && lanes_.demand[left].observers > 0 &&
               lanes_.demand[left].producers == 0;
    }

    bool is_used_up_by_taking(LaneIndex lane) const { return lane < lanes_.successful || !reuse_unknown_; }

    void take(LaneIndex lane, std::size_t first_move) {
        path_.push_back({lane, state_, first_move});
        state_ = state_after(*heads_[lane]);
        if (is_used_up_by_taking(lane)) {
            lanes_.adjust_demand(*heads_[lane]++, -1);
            if (lane >= lanes_.successful) {
                memo_.spend(lane);
            }
        }
    }

    std::size_t take_back() {
        const Taken last = path_.back();
        path_.pop_back();
        state_ = last.before;
        if (is_used_up_by_taking(last.lane)) {
            lanes_.adjust_demand(*--heads_[last.lane], 1);
            if (last.lane >= lanes_.successful) {
                memo_.refund();
            }
        }
        return last.first_move;
    }

    Lanes lanes_;
    bool reuse_unknown_;
    std::vector<std::uint64_t> key_;
    Memo memo_;
    State state_;
    std::vector<const Step*> heads_;  // by lane
    Position frontier_ = never;
    std::vector<LaneIndex> ready_;
    std::vector<LaneIndex> moves_;
    std::vector<Taken> path_;
};

}  // namespace

Answer search_linearization(const Symbols& values, const Operations& operations, const SearchLimits& limits) {
    Lanes lanes(values, operations);
    const bool has_unknown = lanes.steps.size() > lanes.successful;
    if (has_unknown && Search(lanes, true).run(limits) == Answer::violated) {
        return Answer::violated;
    }
    return Search(std::move(lanes), false).run(limits);
}

}  // namespace failover::history
