#include <set>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/hunt/hunt_record.hpp>
#include <failover/hunt/hunt_report.hpp>
#include <failover/record/fields.hpp>

namespace failover::hunt {

FAILOVER_RECORD(Find, kind, message, seconds, run, shrunk, confirmed, retried, times_seen, workload, load,
                kinds, faults, schedule, rate, only_passed, exited)
FAILOVER_RECORD(CrashPoint, phase, call, file, count, first_ms, armed, fired)
FAILOVER_RECORD(HuntRecord, format, ending, reason, file, system, labels, seed, shard_count, shards, seconds,
                trials, verdicts, tried, crash_points, left_out, troubles, explanations, offered, spoilt,
                merged, doubts_of_parts)

namespace {

void add_counts(Counts& sums, const Counts& more) {
    for (const auto& [name, count] : more) {
        sums[name] += count;
    }
}

void take_schedule(Find& into, const Find& other) {
    if (other.shrunk && (!into.shrunk || other.schedule.size() < into.schedule.size())) {
        std::tie(into.shrunk, into.schedule, into.rate, into.only_passed, into.faults) =
            std::tie(other.shrunk, other.schedule, other.rate, other.only_passed, other.faults);
    }
}

// `into` keeps the first sighting, and takes the better evidence.
void absorb(Find& into, Find other) {
    if (other.seconds < into.seconds && other.counts() >= into.counts()) {
        std::swap(into, other);
    }
    into.confirmed = into.confirmed || other.confirmed;
    into.retried = into.retried && other.retried;
    into.note_sightings(other.times_seen);
    take_schedule(into, other);
    std::ranges::copy_if(other.kinds, std::back_inserter(into.kinds),
                         [&](const std::string& kind) { return !contains(into.kinds, kind); });
}

}  // namespace

bool Find::depends_on_time() const {
    return contains(Strings{"never-recovered", "outage", "rto", "lease-ended-early"}, kind) ||
           kind.starts_with("load-") || kind.starts_with("threshold");
}

void Find::note_sightings(std::int64_t count) {
    times_seen += count;
    confirmed = confirmed || !depends_on_time() || exited;
}

bool Find::explains(const Find& other) const {
    const bool needs_no_fault = shrunk && faults.empty();
    const bool looks_alike = std::ranges::find_first_of(kinds, other.kinds) != kinds.end() ||
                             (needs_no_fault && workload == other.workload && !other.depends_on_time());
    // One that may never be confirmed must not hide a failure under other faults, which may be.
    const bool fits_any_fault = !shrunk && (counts() || exited);
    return looks_alike && depends_on_time() == other.depends_on_time() && exited == other.exited &&
           (fits_any_fault || std::ranges::includes(other.faults, faults));
}

Strings families_of(const std::vector<PlannedAction>& actions) {
    std::set<std::string> families;
    for (const PlannedAction& action : actions) {
        if (contains(Strings{"KillProcess", "StopProcess", "RestartProcess", "CrashLoop", "PowerLoss"},
                     action.type)) {
            families.insert({"crash", action.type == "PowerLoss" ? "PowerLoss" : "crash"});
        } else if (contains(Strings{"Partition", "PauseProcess", "NetworkDown", "NetworkFlap"},
                            action.type)) {
            families.insert("silence");
        } else if (!contains(Strings{"Wait", "WatchFiles"}, action.type)) {
            families.insert(action.type);
        }
    }
    return {families.begin(), families.end()};
}

std::int64_t HuntRecord::judged_tasks() const {
    Counts counts = verdicts;
    return counts["pass"] + counts["fail"];
}

Strings HuntRecord::unjudged_faults() const {
    Strings types = offered;
    std::erase_if(types, [this](const std::string& type) {
        return tried.contains("faults") && tried.at("faults").contains(type);
    });
    return types;
}

Strings HuntRecord::doubts() const {
    if (merged) {
        Strings doubts = doubts_of_parts;
        if (const std::string missing = missing_shards(); !missing.empty()) {
            doubts.push_back(missing);
        }
        if (ending != "finished") {
            doubts.emplace_back("a shard did not run to its end");
        }
        return doubts;
    }
    if (ending == "no lab") {
        return {"no lab came up: " + reason};
    }
    if (!tried.contains("faults")) {
        return {"no task with a fault was judged"};
    }
    Strings doubts;
    for (const Find& find : finds) {
        if (!find.counts() && !find.retried) {
            doubts.push_back(
                fmt::format("a task failed with {}, and no second lab has judged it", find.kind));
        }
    }
    for (const std::string& type : unjudged_faults()) {
        if (spoilt.contains(type)) {
            doubts.push_back(fmt::format("no task with {} was judged, because of {}", type, spoilt.at(type)));
        }
    }
    // A hunt expects that many of its blind faults meet nothing.
    std::int64_t lost = 0;
    for (const auto& [cause, times] : troubles) {
        lost += cause == "no-contact" ? 0 : times;
    }
    if (lost * 3 > judged_tasks()) {
        doubts.push_back(fmt::format("{} of {} tasks had no verdict", lost, lost + judged_tasks()));
    }
    return doubts;
}

std::string HuntRecord::missing_shards() const {
    const std::int64_t missing = shard_count - std::ssize(std::set(shards.begin(), shards.end()));
    return missing <= 0 ? "" : fmt::format("{} of {} shards are not in this result", missing, shard_count);
}

int HuntRecord::exit_status() const {
    return failover::exit_status(findings() > 0     ? Verdict::fail
                                 : doubts().empty() ? Verdict::pass
                                                    : Verdict::inconclusive);
}

void HuntRecord::note_trouble(const std::string& cause, const std::string& message) {
    ++troubles[cause];
    explanations[cause] = message;
}

void HuntRecord::update(const Find& followed) {
    const auto known = std::ranges::find(finds, followed.run, &Find::run);
    if (known != finds.end()) {
        known->confirmed = known->confirmed || followed.confirmed;
        known->retried = followed.retried;
        take_schedule(*known, followed);
    }
}

void HuntRecord::join_alike() {
    std::ranges::stable_sort(finds, {}, &Find::seconds);
    std::vector<Find> distinct;
    for (const Find& find : finds) {
        const auto alike = std::ranges::find_if(distinct, [&](const Find& known) {
            return known.explains(find) || (find.shrunk && find.explains(known));
        });
        if (alike == distinct.end()) {
            distinct.push_back(find);
        } else {
            absorb(*alike, find);
        }
    }
    finds = std::move(distinct);
}

void HuntRecord::add(const HuntRecord& other) {
    ending = other.ending == "finished" || other.ending == "no lab" ? ending : "interrupted";
    reason = reason.empty() ? other.reason : reason;
    shards.insert(shards.end(), other.shards.begin(), other.shards.end());
    std::ranges::sort(shards);
    seconds = std::max(seconds, other.seconds);
    trials += other.trials;
    add_counts(verdicts, other.verdicts);
    add_counts(troubles, other.troubles);
    for (const auto& [what, counts] : other.tried) {
        add_counts(tried[what], counts);
    }
    for (const CrashPoint& point : other.crash_points) {
        if (const auto known = std::ranges::find(crash_points, point.name(), &CrashPoint::name);
            known != crash_points.end()) {
            known->armed += point.armed;
            known->fired += point.fired;
        } else {
            crash_points.push_back(point);
        }
    }
    left_out.insert(other.left_out.begin(), other.left_out.end());
    explanations.insert(other.explanations.begin(), other.explanations.end());
    std::ranges::copy_if(other.offered, std::back_inserter(offered),
                         [this](const std::string& type) { return !contains(offered, type); });
    finds.insert(finds.end(), other.finds.begin(), other.finds.end());
    join_alike();
}

void HuntRecord::save(const fs::path& dir) const {
    Json json = *this;
    json.update({{"findings", Json::array()}, {"unconfirmed", Json::array()}, {"doubts", doubts()}});
    for (const Find& find : finds) {
        json[find.counts() ? "findings" : "unconfirmed"].push_back(find);
    }
    replace_file(dir / record_name, to_text(json, 2) + '\n');
    replace_file(dir / page_name, hunt_page(*this, dir));
}

void HuntRecord::change_paths(const std::function<fs::path(const fs::path&)>& change) {
    for (Find& find : finds) {
        find.run = change(find.run);
        if (find.shrunk) {
            *find.shrunk = change(*find.shrunk);
        }
    }
}

HuntRecord HuntRecord::load(const fs::path& dir) {
    const fs::path file = dir / record_name;
    const Json json = parse_json(read_file(file), file.string());
    try {
        if (json.at("format").get<double>() != hunt_format) {
            throw InputError(fmt::format("{} has format {}, so another version wrote it", file.string(),
                                         to_text(json["format"])));
        }
        HuntRecord record = json;
        for (const char* const list : {"findings", "unconfirmed"}) {
            std::ranges::copy(json.at(list).get<std::vector<Find>>(), std::back_inserter(record.finds));
        }
        record.change_paths(
            [&](const fs::path& path) { return fs::absolute(dir) / "trials" / path.filename(); });
        return record;
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("{} is damaged: {}", file.string(), error.what()));
    }
}

}  // namespace failover::hunt
