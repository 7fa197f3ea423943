#include <failover/campaign/campaign.hpp>
#include <failover/hunt/trial_files.hpp>
#include <failover/record/event_reader.hpp>
#include <failover/record/outcome.hpp>
#include <failover/run/snapshot.hpp>
#include <failover/shrink/regression_test.hpp>

namespace failover::hunt {

RunAccount RunAccount::of(const fs::path& run_dir) {
    RunAccount account;
    if (!fs::exists(run_dir / "events.jsonl")) {
        return account;
    }
    RunTally tally;
    std::int64_t started = 0;
    std::int64_t last_heal = 0;
    const auto note = [&](const Finding& finding) {
        if (finding.verdict == Verdict::fail && !contains(account.failures, finding.kind)) {
            account.failures.push_back(finding.kind);
        }
    };
    for (EventReader reader(run_dir / "events.jsonl"); const std::optional<Event> event = reader.next();) {
        tally.add(*event);
        if (event->as<event::RunStarted>() != nullptr) {
            started = event->time;
        } else if (event->as<event::TaskPlanned>() != nullptr || event->as<event::FaultEnded>() != nullptr) {
            account.start_up = account.start_up.value_or(Duration(event->time - started));
            last_heal = event->time;
        } else if (const auto* const found = event->as<event::Found>()) {
            note(*found);
        } else if (const auto* const task = event->as<event::TaskFinished>();
                   task != nullptr && !task->cut_short) {
            std::ranges::for_each(task->findings, note);
            account.tasks.push_back(*task);
            account.recovery += Duration(event->time - last_heal);
        }
    }
    account.recovery /= std::max<std::int64_t>(std::ssize(account.tasks), 1);
    account.result = tally.result();
    return account;
}

TrialFiles::TrialFiles(const Setup& setup, fs::path dir)
    : dir_(std::move(dir)), usual_timeout_(setup.settings.duration("action.timeout")) {
    save_config(setup.config, all_settings(setup.context.registry), dir_);
    saved_ = read_file(dir_ / saved_config_name);
    fs::create_directories(dir_ / "trials");
}

LabJob TrialFiles::job(const std::string& name, const std::vector<Task>& tasks,
                       const Strings& overrides) const {
    shrink::Schedule schedule;
    for (const Task& task : tasks) {
        shrink::Round& round = schedule.emplace_back(shrink::Round{task.name});
        for (const PlannedAction& action : task.actions) {
            round.steps.push_back({action});
        }
    }
    // It lies beside the copies of the files that it names.
    const fs::path file = dir_ / (name + ".xml");
    write_file(file, shrink::regression_test(saved_, schedule, usual_timeout_, "One trial of a hunt."));
    Strings arguments{"run", file, "-D", "http.port=-1", "-D", "schedule.hours="};
    for (const std::string& each : overrides) {
        arguments.insert(arguments.end(), {"-D", each});
    }
    return command(name, std::move(arguments));
}

LabJob TrialFiles::command(const std::string& name, Strings arguments) const {
    arguments.insert(arguments.end(), {"--out", dir_of(name)});
    return {std::move(arguments), dir_of(name + ".txt")};
}

std::string TrialFiles::refusal_of(const Registry& registry, const std::string& workload,
                                   bool takes_isolation) const {
    Strings overrides{"workload=" + workload};
    if (!takes_isolation) {
        overrides.emplace_back("client.isolation=");
    }
    try {
        NullEventSink silence;
        const Setup setup(registry, dir_ / saved_config_name, overrides, silence);
        const Campaign checked(setup.context);
        return {};
    } catch (const InputError& error) {
        return error.what();
    }
}

std::string TrialFiles::reason_of(const std::string& name, const RunAccount& account) const {
    if (!account.result.reason.empty()) {
        return account.result.reason;
    }
    constexpr std::string_view prefix = " error: ";
    const std::string lines = tail_file(dir_of(name + ".txt"), 3);
    const std::size_t error = lines.rfind(prefix);
    return std::string(trim(lines.substr(error == std::string::npos ? 0 : error + prefix.size())));
}

void TrialFiles::tidy(const std::string& name, bool keep_run) const {
    fs::remove(dir_ / (name + ".xml"));
    fs::remove(dir_of(name + ".txt"));
    if (!keep_run) {
        fs::remove_all(dir_of(name));
    }
}

}  // namespace failover::hunt
