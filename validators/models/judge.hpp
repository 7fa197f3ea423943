// What the models of this folder have in common: they take calls one by one, and judge each key by itself.
// Every object here belongs to one thread at a time.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include <failover/base/text.hpp>
#include <failover/core/verdict.hpp>
#include <failover/history/call.hpp>
#include <failover/history/unobserved.hpp>

namespace failover::models {

using history::Call;
using history::Completion;
using history::Faults;
using history::Position;

struct Result {
    std::vector<Finding> violations;  // at most one of each kind, the most telling first
    Strings allowed;                  // the kinds that were found too, and that the settings allow
    // What nobody read. Unless there is a violation, a decisive one makes the verdict inconclusive, and any
    // other is a warning.
    history::Unobserved unobserved;
};

// Judges the calls on one key: one group of lists, one bank, one lock or one partition.
class Judge {
public:
    virtual ~Judge() = default;

    // Takes each call once, in the order of their completions. Calls that never completed come last, as
    // `info`. Throws InputError if the call does not have the model's form.
    virtual void add(const Call& call) = 0;
    // Throws InputError if two calls wrote a value that must be unique.
    virtual Result conclude(const Faults& faults) const = 0;
};

// A Judge for each key. A workload that moves on to a new key from time to time, and retires the old one, is
// judged in bounded memory. That hides no violation, because no call touches two keys.
class Judges {
public:
    explicit Judges(std::function<std::unique_ptr<Judge>()> make) : make_(std::move(make)) {}

    // The judge is valid until its key is retired.
    Judge& of(const Json& key);
    void add(const Call& call) { of(call.key).add(call); }
    // Judges the key, and frees all but its result. No call on it may be open, and none may follow.
    void retire(const Json& key, const Faults& faults);
    // Retires every key, and gives the result of all that were retired since the last time.
    Result conclude(const Faults& faults);

    std::size_t live_keys() const { return judges_.size(); }

private:
    std::function<std::unique_ptr<Judge>()> make_;
    std::map<Json, std::unique_ptr<Judge>> judges_;
    Result result_;
    std::int64_t retired_keys_ = 0;
    std::int64_t unobserved_keys_ = 0;
};

// The most calls that a witness shows.
constexpr std::size_t most_in_witness = 40;

// A failure whose witness has the message, a sentence for each call in the order of their invocations, and
// the calls as the lines of a history. `deed` says what a call did: "acquired the lock, acknowledged".
Finding witnessed(std::string_view kind, std::string message, std::vector<Call> calls,
                  const std::function<std::string(const Call&)>& deed, const Faults& faults);
// The same for calls on one key, which the message then names.
Finding violation(std::string_view kind, std::string message, std::vector<Call> calls,
                  const std::function<std::string(const Call&)>& deed, const Faults& faults);

// The place of the call's function in `names`. Throws InputError if it has none.
std::size_t function_among(const Call& call, std::initializer_list<std::string_view> names);
// 3 and 3.0 alike, if it fits in 64 bits with a sign.
std::optional<std::int64_t> integer_in(const Json& value);

}  // namespace failover::models
