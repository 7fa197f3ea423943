// Concurrent clients of a correct object, for tests and benchmarks. Each call takes effect at a random moment
// between its two lines; one whose outcome is unknown may also do so much later, or never.
#pragma once

#include <algorithm>
#include <functional>

#include <failover/base/random.hpp>
#include <failover/history/call.hpp>

namespace failover::history {

struct Traffic {
    std::size_t clients = 3;
    std::size_t calls = 8;
    std::vector<Function> functions;  // drawn evenly
    std::uint64_t values = 0;         // how many there are to write; 0: each is new
    double unknown = 0;               // the share of changes that end in `info`
    double refused = 0;               // the share of calls that end in `fail`
};

class Simulation {
public:
    using Listener = std::function<void(const Call&)>;

    Simulation(Traffic traffic, Random& random) : traffic_(std::move(traffic)), random_(random) {
        uses_strings_ = std::ranges::count(traffic_.functions, Function::append) > 0;
        if (std::ranges::count(traffic_.functions, Function::add) > 0) {
            state_ = Json::array();
        }
    }

    // Calls the listeners in the order of the history's lines.
    void run(const Listener& began, const Listener& ended) {
        std::vector<Seat> seats(traffic_.clients);
        for (std::size_t begun = 0, done = 0; done < traffic_.calls;) {
            const std::size_t client = random_.below(seats.size());
            Seat& seat = seats[client];
            if (!seat.call && begun < traffic_.calls) {
                seat = {invent(client)};
                began(*seat.call);
                ++begun;
            } else if (seat.call && !seat.decided) {
                decide(*seat.call);
                seat.decided = true;
            } else if (seat.call) {
                seat.call->completed = ++position_;
                ended(*seat.call);
                seat = {};
                ++done;
            }
            if (!delayed_.empty() && random_.below(8 * seats.size()) == 0) {
                apply(delayed_.back());
                delayed_.pop_back();
            }
        }
    }

    // In the order of their completions.
    std::vector<Call> calls() {
        std::vector<Call> all;
        run([](const Call&) {}, [&](const Call& call) { all.push_back(call); });
        return all;
    }

private:
    struct Seat {
        std::optional<Call> call;
        bool decided = false;
    };

    Json new_value() {
        const std::uint64_t number = traffic_.values == 0 ? ++made_ : random_.below(traffic_.values);
        return uses_strings_ ? Json(std::to_string(number)) : Json(number);
    }

    Call invent(std::size_t client) {
        Call call{.process = client, .function = random_.pick(traffic_.functions), .invoked = ++position_};
        if (call.function == Function::cas) {
            call.value = Json::array({random_.below(4) == 0 ? new_value() : state_, new_value()});
        } else if (call.function == Function::write || call.function == Function::append ||
                   call.function == Function::add) {
            call.value = new_value();
        }
        return call;
    }

    void decide(Call& call) {
        if (random_.fraction() < traffic_.refused) {
            call.completion = Completion::fail;
        } else if (call.function != Function::read && random_.fraction() < traffic_.unknown) {
            call.completion = Completion::info;
            if (random_.below(2) == 0) {
                delayed_.push_back(call);
            }
        } else {
            call.completion = apply(call) ? Completion::ok : Completion::fail;
        }
    }

    bool apply(Call& call) {
        if (call.function == Function::read) {
            call.value = state_;
        } else if (call.function == Function::next) {
            call.value = ++made_;
        } else if (call.function == Function::append) {
            state_ = (state_.is_null() ? "" : state_.get<std::string>()) + call.value.get<std::string>();
        } else if (call.function == Function::add) {
            if (std::find(state_.begin(), state_.end(), call.value) == state_.end()) {
                state_.push_back(call.value);
            }
        } else if (call.function != Function::cas) {
            state_ = call.value;
        } else if (state_ == call.value[0]) {
            state_ = call.value[1];
        } else {
            return false;
        }
        return true;
    }

    Traffic traffic_;
    Random& random_;
    bool uses_strings_ = false;
    Json state_;
    std::uint64_t made_ = 0;
    Position position_ = 0;
    std::vector<Call> delayed_;
};

}  // namespace failover::history
