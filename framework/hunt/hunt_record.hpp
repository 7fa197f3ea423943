// hunt.json: what a hunt found and what it tried. Plain values.
#pragma once

#include <failover/hunt/crash_points.hpp>

namespace failover::hunt {

constexpr int hunt_format = 1;
constexpr std::string_view record_name = "hunt.json";

// One distinct failure.
struct Find {
    std::string kind;
    std::string message;
    double seconds = 0;  // from the hunt's start until it was first seen
    std::string run;
    Nullable<std::string> shrunk;
    bool confirmed = false;  // it has failed again on a fresh lab
    bool retried = false;    // a run that was to confirm it has come to a verdict
    std::int64_t times_seen = 1;
    std::string workload;
    std::string load;
    Strings kinds;             // of every failure in the tasks that showed it
    Strings faults;            // the families of fault in the shrunk schedule, or until then in its trial
    Strings schedule;          // the shrunk one's actions, in words
    std::string rate;          // how often that failed: "3 of 3"
    bool only_passed = false;  // it was shrunk to the very edge, and has passed each time since
    bool exited = false;       // a server has exited by itself, so waiting longer would change nothing

    // A starved machine can cause such a failure, so it counts only once it is confirmed.
    bool depends_on_time() const;
    bool counts() const { return confirmed || !depends_on_time(); }
    // Counts further sightings. They confirm a find that no starved machine can explain.
    void note_sightings(std::int64_t count);
    // Whether `other`, whose faults may be more than it needs, is put down to the same cause.
    bool explains(const Find& other) const;
};

struct HuntRecord {
    int format = hunt_format;
    std::string ending = "running";  // or "finished", "interrupted", "no lab"
    std::string reason;              // why no lab came up
    std::string file;
    std::string system;
    std::map<std::string, std::string> labels;
    std::int64_t seed = 0;
    std::int64_t shard_count = 1;
    std::vector<std::int64_t> shards;  // whose results it holds, from 1 on
    double seconds = 0;
    std::int64_t trials = 0;
    Counts verdicts;  // of tasks
    std::vector<Find> finds;
    std::map<std::string, Counts> tried;  // tasks that were judged, by "workloads", "loads" and "faults"
    std::vector<CrashPoint> crash_points;
    std::map<std::string, std::string> left_out;
    Counts troubles;                                  // why trials or tasks gave no verdict, with how often
    std::map<std::string, std::string> explanations;  // the latest message of each of those
    Strings offered;                                  // the faults that it could draw
    std::map<std::string, std::string> spoilt;        // the faults of tasks without a verdict, with the cause
    bool merged = false;
    Strings doubts_of_parts;  // if it is merged

    std::int64_t judged_tasks() const;
    std::int64_t findings() const { return std::ranges::count_if(finds, &Find::counts); }
    // Those of `offered` with which no task was judged.
    Strings unjudged_faults() const;
    // Says how many shards it lacks. Empty if it holds them all.
    std::string missing_shards() const;
    // Why finding nothing would not clear the system.
    Strings doubts() const;
    // 1 with a finding; otherwise 2 with a doubt, and else 0.
    int exit_status() const;

    void note_trouble(const std::string& cause, const std::string& message);
    // Takes over what a follow-up has learnt of the find with the same run.
    void update(const Find& followed);
    // Joins the finds that have turned out to share a cause.
    void join_alike();
    void add(const HuntRecord& other);

    // Writes hunt.json and hunt.html.
    void save(const fs::path& dir) const;
    // Replaces the path of each run that it names.
    void change_paths(const std::function<fs::path(const fs::path&)>& change);
    // The runs' paths follow `dir` if it has been moved. Throws InputError.
    static HuntRecord load(const fs::path& dir);
};

// The families of the faults in these actions, sorted. Faults of one family mostly show the same bugs.
Strings families_of(const std::vector<PlannedAction>& actions);

}  // namespace failover::hunt
