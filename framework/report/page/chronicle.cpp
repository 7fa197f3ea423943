#include <algorithm>

#include <failover/page/chronicle.hpp>
#include <failover/report/narration.hpp>

namespace failover {
namespace {

constexpr int most_kept_of_a_verdict = 10;
constexpr std::size_t most_samples = 400;  // of one line in one episode; a multiple of 4
constexpr std::size_t most_role_changes = 400;
constexpr std::size_t most_notes = 100;

Json fields_of(const Json& object, std::initializer_list<const char*> names) {
    Json fields = Json::object();
    for (const char* const name : names) {
        if (object.contains(name)) {
            fields[name] = object[name];
        }
    }
    return fields;
}

// Of every four [time, value] pairs, the lowest and the highest: a spike or a dip is never thinned away.
Json halved(const Json& samples) {
    Json rest = Json::array();
    for (auto group = samples.begin(); group != samples.end(); group += 4) {
        const auto [low, high] = std::minmax_element(
            group, group + 4, [](const Json& first, const Json& second) { return first[1] < second[1]; });
        rest.push_back(*std::min(low, high));
        rest.push_back(*std::max(low, high));
    }
    return rest;
}

}  // namespace

Chronicle::Chronicle(Limits limits) : limits_(limits) {}

void Chronicle::add(const Json& event) {
    const std::string kind = event.at("event");
    latest_ = event.at("time");
    if (episodes_.last.is_null()) {
        begin_episode({{"number", 0}}, latest_);
    }
    if (kind == "run_started") {
        run_ = event;
    } else if (kind == "task_planned") {
        Json episode = fields_of(event, {"task", "name", "rounds"});
        episode["number"] = ++tasks_;
        for (const Json& action : event.at("actions")) {
            episode["plan"].push_back(describe_plan(action));
        }
        begin_episode(std::move(episode), latest_);
    } else if (kind == "members") {
        add_members(event);
    } else if (kind == "fault_began" || kind == "fault_applied" || kind == "fault_ended") {
        add_fault(event);
    } else if (kind == "load") {
        add_load(event);
    } else if (kind == "resources") {
        add_resources(event);
    } else if (kind == "recovered") {
        episodes_.last["recovered"] = latest_;
    } else if (kind == "task_finished") {
        finish_task(event);
    } else if (kind == "coverage") {
        coverage_ = event;
    } else if (kind == "paused") {
        episodes_.last["paused"] = event.at("message");
    } else if (kind == "note" || kind == "finding") {
        notes_.push_back(fields_of(event, {"time", "message"}));
        if (notes_.size() > most_notes) {
            notes_.pop_front();
        }
    }
}

void Chronicle::begin_episode(Json episode, std::int64_t time) {
    episode.update(
        {{"began", time}, {"members", Json::array()}, {"faults", Json::array()}, {"series", Json::object()}});
    if (!episodes_.last.is_null() && !episodes_.last["members"].empty()) {
        episode["members"].push_back(episodes_.last["members"].back());
    }
    episodes_.add(std::move(episode), limits_.episodes);
}

void Chronicle::add_members(const Json& event) {
    Json& changes = episodes_.last["members"];
    if (changes.size() == most_role_changes) {
        // The latest state always shows. The page marks the time that this leaves out as unknown.
        changes.erase(changes.size() - 1);
        changes.back()["members"] = Json::array();
    }
    changes.push_back(fields_of(event, {"time", "members"}));
}

void Chronicle::add_fault(const Json& event) {
    Json& faults = episodes_.last["faults"];
    if (event.at("event") == "fault_began") {
        faults.push_back(fields_of(event, {"id", "type", "description", "nodes"}));
        faults.back()["began"] = latest_;
        return;
    }
    const auto fault = std::find_if(faults.begin(), faults.end(),
                                    [&](const Json& each) { return each.at("id") == event.at("id"); });
    if (fault == faults.end()) {
        return;
    }
    if (event.at("event") == "fault_applied") {
        fault->update(fields_of(event, {"proven", "evidence"}));
    } else {
        fault->update({{"ended", event.value("ended", latest_)},
                       {"healed", event.at("healed")},
                       {"heal_evidence", event.value("evidence", Json())}});
    }
}

void Chronicle::add_load(const Json& event) {
    const std::int64_t middle = event.at("began").get<std::int64_t>() + 500;
    add_sample("throughput", "successes", middle, event.at("throughput"));
    add_sample("errors", "errors", middle, event.at("errors"));
    const Json& latency = event.at("latency_ms");
    // A second in which nothing succeeded has no latency, and leaves a gap in the line.
    const bool measured = latency.is_object() && event.at("throughput") > 0;
    for (const char* const percentile : {"p50", "p99"}) {
        add_sample("latency", percentile, middle, measured ? latency.value(percentile, Json()) : Json());
    }
}

void Chronicle::add_resources(const Json& event) {
    for (const auto& [service, usage] : event.at("services").items()) {
        const std::string line = event.at("node").get<std::string>() + " " + service;
        add_sample("cpu", line, latest_, usage.value("cpu_rate", Json()));
        add_sample("memory", line, latest_, usage.value("resident_bytes", Json()));
    }
}

void Chronicle::add_sample(const char* chart, const std::string& line, std::int64_t time, const Json& value) {
    Json& samples = episodes_.last["series"][chart][line];
    if (samples.size() == most_samples) {
        samples = halved(samples);
    }
    samples.push_back(Json::array({time, value}));
}

void Chronicle::finish_task(const Json& event) {
    Json& episode = episodes_.last;
    episode.update(fields_of(event, {"verdict", "findings", "figures", "replay_from"}));
    episode["ended"] = latest_;
    const std::string verdict = event.at("verdict");
    if (verdict != "pass" && kept_by_verdict_[verdict]++ < most_kept_of_a_verdict) {
        episode["kept"] = true;
    }

    Json row = fields_of(episode, {"number", "task", "name", "began", "ended", "verdict", "kept"});
    row.update(fields_of(event, {"faults", "replay_from"}));
    row.update(fields_of(event.at("figures"), {"longest_outage_ms", "new_leader_ms"}));
    for (const Json& finding : event.at("findings")) {
        if (finding.at("verdict") == verdict && !row.contains("message")) {
            row.update(fields_of(finding, {"kind", "message"}));
        }
    }
    rows_.add(std::move(row), limits_.rows);
}

void Chronicle::Items::add(Json item, std::size_t limit) {
    if (!last.is_null()) {
        earlier.push_back(to_text(last));
        earlier.back().shrink_to_fit();
    }
    last = std::move(item);
    for (; !earlier.empty() && earlier.size() >= limit; earlier.pop_front()) {
        if (Json::parse(earlier.front()).contains("kept")) {
            kept_before.push_back(std::move(earlier.front()));
        }
    }
}

void to_json(Json& json, const Chronicle::Items& items) {
    json = Json::array();
    const auto add = [&](const std::string& item) { json.push_back(Json::parse(item)); };
    std::ranges::for_each(items.kept_before, add);
    std::ranges::for_each(items.earlier, add);
    if (!items.last.is_null()) {
        json.push_back(items.last);
    }
}

void from_json(const Json& json, Chronicle::Items& items) {
    items = {};
    for (const Json& item : json) {
        items.add(item, json.size());
    }
}

Json Chronicle::data() const {
    return {{"run", run_},   {"latest", latest_}, {"episodes", episodes_},
            {"rows", rows_}, {"notes", notes_},   {"coverage", coverage_}};
}

}  // namespace failover
