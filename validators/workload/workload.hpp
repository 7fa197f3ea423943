// A workload plans each client's calls and judges their results. It never touches the network, and belongs to
// one thread at a time. The validators do the rest: threads, the history, outages and the final read.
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

class Workload {
public:
    virtual ~Workload() = default;

    // The kinds of call of which enough must succeed, before the faults and after them, for a task to pass.
    // The kind of a Call::named() is its name, also for "cas". Any other call that changes data is a "write".
    virtual Strings kinds() const { return {"write", "read"}; }

    // The next call to make before the clients start, or nothing. It is repeated until it succeeds.
    virtual std::optional<Call> plan_set_up() { return std::nullopt; }
    // A client's next function, key and value, or nothing if it has nothing to do yet.
    virtual std::optional<Call> plan(Role role) = 0;
    // What the history is to show for a read's reply.
    virtual Json value_read(const std::optional<std::string>& reply) const {
        return reply ? Json(*reply) : Json();
    }
    // Each planned call is given to both, in real-time order.
    virtual void began(const Call& call) = 0;
    virtual void ended(const Call& call) = 0;

    // The rest is called while no call is open. First, on a cluster that has converged, these calls drain or
    // sum up what is there. Each is repeated until it succeeds.
    virtual std::optional<Call> plan_conclusion() { return std::nullopt; }
    // Then each of these keys gets a final read, if it can, and is compared among the members.
    virtual Strings unsettled_keys() const { return {}; }
    virtual void settle(const Call& /*final_read*/) {}
    // Judges what has happened since the last time. The figure `headline` words a pass; see Judgement.
    virtual Judgement judge(const history::Faults& faults) = 0;
    // When the writes were acknowledged that the final read has found. The RTO of a task that lost others
    // follows from these; without any, it is unknown.
    virtual std::vector<Time> lasting_writes() const { return {}; }
    // Whether judge() is sound although the set-up, the conclusion or the final read was cut short. If not,
    // it is not called then, and the task is inconclusive at best.
    virtual bool judges_unfinished() const { return false; }
    // The keys that are no longer needed, after judge().
    virtual Strings take_garbage() { return {}; }

    // As value_read(), for a workload whose values depend on their key.
    virtual Json value_read_at(const std::string& /*key*/, const std::optional<std::string>& reply) const {
        return value_read(reply);
    }
};

// Keys written once and deleted at most once, keys that are overwritten, and rotating registers if the
// options are strict.
std::unique_ptr<Workload> make_register_workload(const Options& options, std::string prefix);
// Keys written once, some of which are kept for the whole campaign and read again and again.
std::unique_ptr<Workload> make_archive_workload(const Options& options, std::string prefix);
// Elements added once each to small sets. It is judged only once.
std::unique_ptr<Workload> make_set_workload(const Options& options, std::string prefix);
// Calls of `next`.
std::unique_ptr<Workload> make_monotonic_workload();

// The workload that the key `workload` names, or else the system's default. Throws InputError if the system
// lacks an operation that it needs.
const WorkloadType& chosen_workload(const Context& context, const System& system);

// A failure of the violation's kind, with its witness.
Finding finding_of(const history::Violation& violation, std::string message, const history::Faults& faults);
// The counts as figures, and as findings those that the promise and the budgets do not allow.
Judgement judge_tally(const history::Tally& tally, const Options& options, const history::Faults& faults);

}  // namespace failover::workload

namespace failover {

// Adds the workloads `register`, `set` and `monotonic`, unless they are there.
void register_workloads(Registry& registry);

// Adds `system`, and for it TITLEDataValidator and TITLEExternalDataValidator.
void register_system(Registry& registry, const System& system);

}  // namespace failover
