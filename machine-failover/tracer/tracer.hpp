// Delays, fails and watches a process's file calls, and rations its running time, through ptrace. Nothing is
// installed in the process: when the tracer's process ends, however it ends, the kernel lets every thread go.
#pragma once

#include <map>

#include <failover/base/proc.hpp>
#include <failover/base/random.hpp>
#include <machine-failover/tracer/file_watch.hpp>

namespace failover {

constexpr Duration throttle_period = 100ms;

struct TraceRule {
    fs::path dir;
    std::vector<FileOperation> operations;  // those in `dir` that are delayed or failed
    Duration delay{};
    int error = 0;
    double percent = 100;                // of those operations
    Duration running = throttle_period;  // how much of each period the threads may run
    // A thread that is traced to show the effect. It gets this rule on every call, and no other rule.
    ProcessId probe;
    // The root of the container that holds `dir`, if the probe is outside it. The kernel names the probe's
    // file from there.
    fs::path probe_root;
    std::string files;  // a pattern for the files in `dir` that it concerns; empty for all
    Strings watched;    // the kinds of change that it records
    // Once so many of those have succeeded, the threads stand still until the rule is dropped. 0 is never.
    std::int64_t stop_at = 0;

    // The delay that the probe must see. A long stall is proven by a short one, since the fault would
    // otherwise last twice as long.
    Duration probe_delay() const { return delay <= 5s ? delay : 200ms; }
};

void to_json(Json& json, const TraceRule& rule);
void from_json(const Json& json, TraceRule& rule);

// By name.
using TraceRules = std::map<std::string, TraceRule>;

// What a rule has met in the followed processes.
struct RuleCounts {
    std::int64_t calls_hit = 0;  // delayed or failed
    // The calls that were subject to it, hit or not. For a throttle, the most threads that it held at once.
    std::int64_t contact = 0;
};

// At most one in a process, which has one thread and must exit to let go.
class Tracer {
public:
    Tracer();

    void set_rules(TraceRules rules);
    // Attaches to every thread, and by itself to those that they start later. Returns false if one is
    // missing.
    bool follow(const Processes& processes);
    // Traced threads make progress only during this call. It returns early when a rule has stopped them.
    void serve_for(Duration duration);

    RuleCounts counts(const std::string& rule) { return counts_[rule]; }
    const FileWatch& watch(const std::string& rule) { return watches_[rule]; }

private:
    struct Thread {
        std::optional<Instant> held_until;           // set while it waits for the tracer
        int error = 0;                               // of the call that it is in
        std::map<std::string, WatchedCall> watched;  // that call, for each rule that watches it
        std::string stopped_by;                      // the rule that keeps it still, or empty
    };

    void attach(pid_t thread);
    void interrupt_all();
    void on_stop(pid_t id, int status);
    Duration apply_rules(pid_t id, const std::vector<FileUse>& uses, Thread& thread);
    void begin_watched_call(const std::vector<FileUse>& uses, Thread& thread);
    void end_watched_call(pid_t id, Thread& thread);
    bool is_watching(const TraceRules::value_type& rule) const;
    void resume(pid_t id, int signal) const;
    // Both return when they next have something to do.
    Instant ration_time(Instant now);
    Instant release_due(Instant now);

    TraceRules rules_;
    std::map<pid_t, Thread> threads_;
    std::map<std::string, RuleCounts> counts_;
    std::map<std::string, FileWatch> watches_;
    bool has_just_stopped_ = false;
    bool out_of_time_ = false;
    Random random_;
};

struct TracedThreads {
    int all = 0;
    int traced = 0;
};

std::vector<pid_t> threads_of(const Processes& processes);
// The live threads of `processes`, and how many of them `tracer` is attached to.
TracedThreads count_traced(const Processes& processes, pid_t tracer);
// 0 if the thread is not traced; nothing if it has ended.
std::optional<pid_t> tracer_of(pid_t thread);

}  // namespace failover
