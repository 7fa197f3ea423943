// What clients are to do, and what their results mean. A Scheme never touches the network, and belongs to one
// thread at a time.
#pragma once

#include <failover/core/verdict.hpp>
#include <failover/history/ledger.hpp>
#include <failover/workload/options.hpp>

namespace failover::workload {

using history::Call;
using history::Function;
using history::Span;
using history::Time;

enum class Role { writer, reader };

class Scheme {
public:
    virtual ~Scheme() = default;

    // A client's next function, key and value, or nothing if it has nothing to do yet.
    virtual std::optional<Call> plan(Role role) = 0;
    // What the history is to show for a read's reply.
    virtual Json value_read(const std::optional<std::string>& reply) const {
        return reply ? Json(*reply) : Json();
    }
    // Each planned call is given to both, in real-time order.
    virtual void began(const Call& call) = 0;
    virtual void ended(const Call& call) = 0;

    // The rest is called while no call is open. First each of these keys gets a final read, if it can.
    virtual Strings unsettled_keys() const { return {}; }
    virtual void settle(const Call& /*final_read*/) {}
    // Of what happened since the last time.
    virtual Judgement judge(const history::Faults& faults) = 0;
    // The keys that are no longer needed, after judge().
    virtual Strings take_garbage() { return {}; }

    // As value_read(), for a scheme whose values depend on their key.
    virtual Json value_read_at(const std::string& /*key*/, const std::optional<std::string>& reply) const {
        return value_read(reply);
    }
};

// Keys written once and deleted at most once, keys that are overwritten, and rotating registers if the
// options are strict.
std::unique_ptr<Scheme> make_key_scheme(const Options& options, std::string prefix);
// Keys written once, some of which are kept for the whole campaign and read again and again.
std::unique_ptr<Scheme> make_archive_scheme(const Options& options, std::string prefix);
// Elements added once each to small sets. It is judged only once.
std::unique_ptr<Scheme> make_set_scheme(const Options& options, std::string prefix);
// Calls of `next`.
std::unique_ptr<Scheme> make_sequence_scheme();

// A failure of the violation's kind, with its witness.
Finding finding_of(const history::Violation& violation, std::string message, const history::Faults& faults);
// The counts as figures, and as findings those that the promise and the budgets do not allow.
Judgement judge_tally(const history::Tally& tally, const Options& options, const history::Faults& faults);

}  // namespace failover::workload
