#include <failover/base/error.hpp>
#include <failover/base/log.hpp>
#include <failover/report/summary.hpp>
#include <failover/store/run_import.hpp>

namespace failover {
namespace {

constexpr std::size_t tasks_stored_at_once = 200;

Json task_record(const Chronicle& chronicle, const Json& finished) {
    Json task = chronicle.last_row();
    task.erase("kept");
    task["cut_short"] = finished.at("cut_short");
    task["converge_ms"] = finished.at("figures").value("converge_ms", Json());
    task["actions"] = Json::array();
    for (const Json& action : finished.at("actions")) {
        if (!action.value("skipped", false)) {
            task["actions"].push_back(
                {{"type", action.at("type")}, {"success", action.at("proven") && action.at("healed")}});
        }
    }
    Json& detail = task["detail"] = chronicle.episode();
    // Most tasks pass, and the charts would be most of their size.
    if (task["verdict"] == "pass") {
        detail["series"] = Json::object();
    }
    return task;
}

// What the history is filtered by: "etcd, staging".
std::string subject_of(const Json& start, const RunCard& card) {
    Strings parts{start.value("system", ""), start.value("lab", false) ? "lab" : start.value("cluster", ""),
                  card.replay ? "replay" : ""};
    std::erase(parts, "");
    return parts.empty() ? "unnamed" : join(parts);
}

void import_remains(Store& store, const Json& run) {
    const fs::path run_dir = run.at("dir").get<std::string>();
    if (is_live(run_dir)) {
        return;
    }
    const std::optional<RunCard> card = RunCard::load(run_dir);
    if (!card || card->id != run.at("id").get<std::string>()) {
        throw InputError("its directory has gone");
    }
    RunImport(run_dir, *card).advance(store, true);
}

}  // namespace

RunImport::RunImport(const fs::path& run_dir, RunCard card)
    : run_dir_(run_dir), card_(std::move(card)), reader_(run_dir) {}

// Returns whether there may be more.
bool RunImport::read_some(bool ended) {
    while (tasks_.size() < tasks_stored_at_once) {
        const std::optional<Json> event = ended ? reader_.next_of_ended() : reader_.next();
        if (!event) {
            return false;
        }
        const Json& kind = event->at("event");
        if (kind == "task_finished") {
            tasks_.push_back(task_record(reader_.chronicle(), *event));
        }
        changed_ = changed_ || kind == "task_finished" || kind == "run_started" || kind == "finding";
    }
    return true;
}

Json RunImport::run_record(bool ended) const {
    const Json& start = reader_.chronicle().run();
    const Json result = ended ? reader_.final_result() : reader_.result_so_far();
    const char* const state = !ended ? "running" : result.at("interrupted") ? "interrupted" : "finished";
    return {{"id", card_.id},
            {"host", card_.host},
            {"dir", run_dir_.string()},
            {"subject", subject_of(start, card_)},
            {"nodes", start.value("nodes", Json::array())},
            {"began", card_.began},
            {"latest", std::max(card_.began, reader_.chronicle().latest())},
            {"state", state},
            {"result", result},
            {"replay", replay_command_line(card_.program, run_dir_, start.value("lab", false))}};
}

void RunImport::advance(Store& store, bool ended) {
    for (bool more = true; more;) {
        more = read_some(ended);
        if (!changed_ && !ended) {
            return;
        }
        store.write([&] {
            store.put_run(run_record(ended && !more));
            for (const Json& task : tasks_) {
                store.put_task(card_.id, task);
            }
        });
        tasks_.clear();
        changed_ = false;
    }
}

void catch_up(Store& store) {
    for (Json& run : store.unfinished_runs()) {
        const auto give_up = [&](const std::exception& error) {
            log::warning("run {} stays in the history as it last stood: {}", run.value("dir", ""),
                         error.what());
            run["state"] = "interrupted";
            run["result"]["interrupted"] = true;
            store.write([&] { store.put_run(run); });
        };
        try {
            import_remains(store, run);
        } catch (const InputError& error) {
            give_up(error);
        } catch (const std::system_error&) {
            // Another user's run, for all that can be seen.
            continue;
        }
    }
}

void apply_retention(Store& store, const Settings& settings, const std::stop_token& stop) {
    const Duration retention = settings.duration("store.retention");
    // A clock that has jumped, either way, must not make the history look old.
    const std::int64_t now = std::min(epoch_ms(), epoch_ms(Clock::now()));
    while (retention > 0ms && !store.forget_before(now - retention.count()) && sleep_for(100ms, stop)) {
    }
}

}  // namespace failover
