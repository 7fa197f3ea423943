// A made-up history: campaigns on two clusters, one after another, in the shapes that real ones store.
#pragma once

#include <failover/base/random.hpp>
#include <failover/record/outcome.hpp>
#include <failover/store/store.hpp>

namespace failover {

class Past {
public:
    Past(std::int64_t from, std::int64_t to, std::int64_t tasks, std::int64_t tasks_per_run)
        : from_(from), to_(to), tasks_(tasks), tasks_per_run_(tasks_per_run) {}

    // `on_task` sees each record. One task in `rarity` fails.
    void write_to(Store& store, std::uint64_t rarity, const std::function<void(const Json&)>& on_task = {}) {
        for (std::int64_t first = 0; first < tasks_; first += tasks_per_run_) {
            const bool etcd = first / tasks_per_run_ % 2 == 0;
            Json run{{"id", random_token(8)},
                     {"host", etcd ? "ci-1" : "ci-2"},
                     {"dir", "/var/lib/failover/" + random_token(3)},
                     {"subject", etcd ? "etcd, staging" : "redis, lab"},
                     {"nodes", {"n1", "n2", "n3"}},
                     {"began", time_of(first)},
                     {"latest", time_of(first)},
                     {"state", "running"},
                     {"result", RunTally().result()}};
            run["replay"] = "failover replay " + run["dir"].get<std::string>();
            store.write([&] {
                store.put_run(run);
                RunTally tally;
                for (std::int64_t index = first; index < std::min(tasks_, first + tasks_per_run_); ++index) {
                    const Json task =
                        make_task(time_of(index), index - first + 1, random_.below(rarity) == 0, tally);
                    store.put_task(run["id"], task);
                    run["latest"] = task["ended"];
                    if (on_task) {
                        on_task(task);
                    }
                }
                run.update({{"state", "finished"}, {"result", tally.result()}});
                store.put_run(run);
            });
        }
    }

private:
    std::int64_t time_of(std::int64_t index) const { return from_ + (to_ - from_) * index / tasks_; }

    Json make_task(std::int64_t time, std::int64_t number, bool fails, RunTally& tally) {
        static const Strings types{"KillProcess", "Partition", "PauseProcess", "StopProcess", "DiskFull"};
        static const Strings words{"killing", "isolating", "pausing", "stopping", "filling the disk of"};
        static const Json before = Json::parse(R"([{"service":"db","node":"n1","up":true,"roles":["leader"]},
            {"service":"db","node":"n2","up":true,"roles":["follower"]},
            {"service":"db","node":"n3","up":true,"roles":["follower"]}])");
        static const Json lost_write = Json::parse(R"([{"verdict":"fail","kind":"lost-write",
            "message":"2 of 840 acknowledged writes lost","witness":{"lines":["lost write: the final read missed it"],
            "operations":[{"process":1,"type":"invoke","f":"write","key":"k7","value":"v7"},
            {"process":1,"type":"ok","f":"write"},{"process":2,"type":"invoke","f":"read","key":"k7","final":true},
            {"process":2,"type":"ok","f":"read","value":null}]}}])");
        const std::uint64_t kind = random_.below(types.size());
        // Partitions take ever longer to get over.
        const std::int64_t drift = kind == 1 ? 2500 * (time - from_) / (to_ - from_) : 0;
        const auto outage = static_cast<std::int64_t>(2100 - kind * 420 + random_.below(500)) + drift;
        const std::string faults = words[kind] + " n1 (leader)";
        const Json findings = fails ? lost_write : Json::array();
        const Json figures{{"longest_outage_ms", outage},
                           {"new_leader_ms", outage - 90},
                           {"converge_ms", 300 + random_.below(900)}};
        Json task = figures;
        task.update({{"number", number},
                     {"task", time},
                     {"name", types[kind]},
                     {"began", time},
                     {"ended", time + 9000},
                     {"verdict", fails ? "fail" : "pass"},
                     {"faults", faults},
                     {"cut_short", false},
                     {"group", types[kind] + (number % 2 == 0 ? " (leader)" : " (follower)")},
                     {"rto_ms", number % 2 == 0 ? outage : 40},
                     {"error_ratio", 0.25}});
        Json episode = task;
        task["actions"] =
            Json::array({{{"type", types[kind]}, {"success", random_.below(2000) > 0}, {"proven", true}}});
        if (fails) {
            task["message"] = lost_write[0]["message"];
        }
        Json event = task;
        event.update({{"event", "task_finished"}, {"findings", findings}, {"figures", figures}});
        event["figures"].update({{"acknowledged_writes", 840}, {"lost_writes", fails ? 2 : 0}});
        tally.add(event);

        Json after = before;
        std::swap(after[0]["roles"], after[1]["roles"]);
        episode.update({{"findings", findings}, {"series", Json::object()}});
        episode["members"] = {{{"time", time}, {"members", before}},
                              {{"time", time + 910 + outage}, {"members", after}}};
        episode["faults"] = Json::array({{{"type", types[kind]},
                                          {"description", faults},
                                          {"nodes", {"n1"}},
                                          {"began", time + 1000},
                                          {"ended", time + 7000},
                                          {"proven", true},
                                          {"healed", true}}});
        episode["figures"]["outages"] = Json::array(
            {{{"operation", "write"}, {"shard", ""}, {"began", time + 1000}, {"duration_ms", outage}}});
        task["detail"] = std::move(episode);
        return task;
    }

    std::int64_t from_;
    std::int64_t to_;
    std::int64_t tasks_;
    std::int64_t tasks_per_run_;
    Random random_{7};
};

}  // namespace failover
