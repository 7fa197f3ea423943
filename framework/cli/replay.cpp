#include <fmt/core.h>

#include <failover/base/log.hpp>
#include <failover/record/result.hpp>
#include <failover/run/controller.hpp>
#include <failover/run/snapshot.hpp>

#include "run_options.hpp"

namespace failover {
namespace {

struct ReplayArguments {
    fs::path run_dir;
    std::string task;
    std::string from;
    bool by_name = false;
    bool agreed = false;
    RunRequest request;
    RunOptions options;
};

int replay(const ReplayArguments& given) {
    const fs::path run_dir = recorded_run(given.run_dir);
    RunRequest request = given.request;
    request.file = request.file.empty() ? run_dir / saved_config_name : request.file;
    request.replay = true;
    request.consent = given.agreed;
    request.overrides = {"replay.file.name=" + escape_expansion((run_dir / "tasks.jsonl").string()),
                         "replay.timestamp=" + given.task, "replay.from=" + given.from,
                         given.by_name ? "replay.by=name" : "replay.by=role", "duration=0"};
    // A failure between tasks is in no task's record, and shows only if the pause after its task is kept.
    const RunResult recorded = RunResult::load(run_dir).value_or(RunResult());
    const std::string failed = std::to_string(recorded.failed_task.value_or(0));
    if (recorded.between_tasks && (given.task == failed || (given.task.empty() && given.from.empty()))) {
        request.overrides.insert(request.overrides.end(),
                                 {"replay.timestamp=" + failed, "task.period.last=true"});
        if (given.task.empty() && recorded.replay_from) {
            request.overrides.push_back(fmt::format("replay.from={}", *recorded.replay_from));
        }
    }
    const bool own_scripts = std::ranges::any_of(
        given.options.overrides, [](const std::string& key) { return key.starts_with("script.dir="); });
    if (given.request.file.empty()) {
        log::info("replaying the configuration as it was saved, in {}; to use today's, add --config FILE",
                  request.file.string());
        if (fs::exists(run_dir / "files/scripts") && !own_scripts) {
            log::info("its scripts are the saved copies in {}; to use today's, add -D script.dir=FOLDER",
                      (run_dir / "files/scripts").string());
        }
    }
    return run_until_signal(request, given.options);
}

}  // namespace

Subcommand replay_command(CLI::App& app) {
    const auto given = std::make_shared<ReplayArguments>();
    CLI::App* const parser = app.add_subcommand("replay", "Run recorded tasks again");
    parser->add_option("RUN_DIR", given->run_dir, "The directory of the run to replay")->required();
    parser->add_option("--task", given->task, "The task's timestamp; by default the one that failed");
    parser->add_option("--from", given->from, "The timestamp of an earlier task to begin with");
    parser->add_option("--times", given->request.times, "Repeat, and report how often it failed")
        ->check(CLI::Range(1, 100000));
    parser->add_flag("--by-name", given->by_name,
                     "Hit the recorded nodes, not those that hold their roles now");
    parser->add_option("--config", given->request.file, "Use this file's cluster and settings")
        ->type_name("FILE");
    parser->add_flag("--yes", given->agreed, "Agree to inject faults on real hosts");
    parser->add_flag("--dry-run", given->request.dry_run, "Print the planned tasks, and inject nothing");
    given->options.add_to(*parser);
    given->options.add_labels_to(*parser);
    return {parser, [given] { return replay(*given); }};
}

}  // namespace failover
