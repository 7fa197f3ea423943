// The events of a run, as plain values. docs/formats.md says when each occurs. Times are epoch milliseconds.
#pragma once

#include <variant>

#include <failover/core/cluster_checker.hpp>
#include <failover/core/events.hpp>
#include <failover/core/task.hpp>
#include <failover/core/topology.hpp>
#include <failover/core/verdict.hpp>

namespace failover {

// An optional member that is stored as null, where a plain one is left out.
template <typename Value>
struct Nullable : std::optional<Value> {
    Nullable() = default;
    Nullable(std::optional<Value> given) : std::optional<Value>(std::move(given)) {}
};

using Counts = std::map<std::string, std::int64_t>;

// `headline` with its counts filled in; see Judgement::figures.
std::string fill_headline(std::string_view headline, const Counts& counts);

namespace event {

struct RunStarted {
    int format = events_format;
    std::string version;
    std::string run;
    std::optional<std::int64_t> seed;
    std::string system;
    std::string cluster;  // its name
    std::string cluster_kind;
    bool disposable = false;
    bool lab = false;  // for readers that know neither of the two above
    Strings nodes;
    std::vector<Service> services;
    std::optional<std::int64_t> client_timeout_ms;
    std::map<std::string, std::string> labels;

    // What people call the cluster: "staging", or "lab".
    const std::string& place() const { return disposable ? cluster_kind : cluster; }
};

struct RunFinished {
    bool interrupted = false;
};

struct TaskPlanned {
    std::int64_t task = 0;
    std::int64_t round = 1;
    std::int64_t rounds = 0;  // 0: no limit
    std::string name;
    std::vector<PlannedAction> actions;
};

// What became of one action. The last four members are absent if it was skipped.
struct ActionRecord {
    std::string id;
    std::string type;
    std::string service;
    std::string target;
    Strings nodes;
    Strings roles;
    bool skipped = false;
    bool proven = false;
    Nullable<std::int64_t> contact;
    Json evidence;
    std::optional<Strings> hidden_by;
    std::optional<std::int64_t> began;
    std::optional<std::int64_t> ended;
    std::optional<bool> healed;
    std::optional<Json> heal_evidence;

    bool succeeded() const { return proven && healed.value_or(false); }
};

// A task's figures, and those among them that reports use.
struct TaskFigures {
    TaskFigures() = default;
    explicit TaskFigures(Json figures);

    Json all = Json::object();
    std::int64_t acknowledged_writes = 0;
    std::int64_t lost_writes = 0;
    std::int64_t stale_reads = 0;
    std::optional<std::int64_t> longest_outage_ms;
    std::optional<std::int64_t> new_leader_ms;
    std::optional<std::int64_t> converge_ms;
    std::optional<std::int64_t> rto_ms;
    std::optional<std::int64_t> rpo_ms;
    std::optional<bool> failover;  // whether one followed, if the task took out a leader or expected one
    std::optional<double> load_p99_ms;
    std::optional<double> load_error_ratio;
    Counts times;  // the times above and their like, by name, where they were measured
    std::string headline;
    Counts counts;  // those that the headline names
};

// The faults of earlier tasks that may have caused a failure. Both members are absent if there is none.
struct EarlierDamage {
    std::optional<std::int64_t> replay_from;  // the first of those tasks
    std::optional<std::string> earlier_damage;
};

struct TaskFinished : EarlierDamage {
    std::int64_t task = 0;
    std::string name;
    Verdict verdict = Verdict::pass;
    bool cut_short = false;  // the end of the campaign, or of its hours, left it unjudged
    bool set_aside = false;  // it held only offers that met nothing, so another task took its place
    std::string faults;      // in words
    std::vector<Finding> findings;
    TaskFigures figures;
    std::vector<ActionRecord> actions;

    // The first finding with this verdict, or null. A task whose verdict is `error` may have a failure too.
    const Finding* first(Verdict wanted) const;
    // What its figures are grouped by, since a leader's failure is not like a follower's: its name and the
    // roles that it hit, as in "KillProcess (leader)".
    std::string group() const;
    // Whether its figures say something about the cluster.
    bool is_telling() const {
        return !cut_short && !set_aside && (verdict == Verdict::pass || verdict == Verdict::fail);
    }
};

struct Fault {
    std::int64_t task = 0;
    std::string id;
    std::string type;
    Strings nodes;
    std::string description;
};

struct FaultBegan : Fault {
    std::string service;
    Strings roles;
};

struct FaultApplied : Fault {
    bool proven = false;
    Json evidence;
};

struct FaultEnded : Fault {
    bool healed = false;
    std::optional<std::int64_t> ended;
    Json evidence;
};

struct MembersSeen {
    Members members;
    std::optional<bool> unknown;  // the look failed
};

struct Waiting {
    std::string problem;
};

struct Recovered {
    std::int64_t task = 0;
    std::int64_t converge_ms = 0;
};

struct Latency {
    std::optional<double> p50;
    std::optional<double> p99;
};

// As much of one second's load as reports use.
struct LoadSecond {
    std::int64_t second = 0;
    std::int64_t began = 0;
    std::int64_t requests = 0;
    std::int64_t errors = 0;
    std::int64_t waiting = 0;
    double throughput = 0;
    Latency latency_ms;

    // A second in which nothing succeeded has no latency.
    Latency measured_latency() const { return throughput > 0 ? latency_ms : Latency(); }
};

struct ServiceUsage {
    std::optional<double> cpu_rate;
    std::optional<double> resident_bytes;
};

struct Resources {
    std::string node;
    std::map<std::string, ServiceUsage> services;
};

struct Paused {
    std::int64_t until = 0;
    std::string message;
};

struct Coverage {
    Json table;  // for the report's script
};

// A finding that belongs to no task.
struct Found : Finding, EarlierDamage {};

struct ToolFigures {
    Json figures = Json::object();
};

struct Note {
    std::string message;
};

struct Refused {
    std::string message;
};

// For `failover doctor`. Its last two members are the agent's own messages.
struct AgentSeen {
    std::string node;
    Json status;
    Json in_force;
};

// The first stands for a kind that this release does not know.
using Body = std::variant<std::monostate, RunStarted, RunFinished, TaskPlanned, TaskFinished, FaultBegan,
                          FaultApplied, FaultEnded, MembersSeen, Waiting, Recovered, LoadSecond, Resources,
                          Paused, Coverage, Found, ToolFigures, Note, Refused, AgentSeen>;

// These throw Json::exception or InputError for a field of the wrong type.
Body parse(std::string_view kind, const Json& fields);
void from_json(const Json& json, RunStarted& record);
void from_json(const Json& json, TaskFinished& record);

// The format that a run's first line states, whatever else the line holds; or 0.
double format_of(const Json& first_line);

Json fields_of(const Body& body);
void emit(EventSink& sink, const Body& body);

}  // namespace event

struct Event {
    std::int64_t time = 0;
    event::Body body;

    // Null if the event is of another kind.
    template <typename Kind>
    const Kind* as() const {
        return std::get_if<Kind>(&body);
    }
};

// Reads a line of events.jsonl.
void from_json(const Json& json, Event& event);

}  // namespace failover
