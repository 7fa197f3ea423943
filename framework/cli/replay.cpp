#include <fmt/core.h>

#include <failover/runner/conductor.hpp>
#include <failover/runner/snapshot.hpp>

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
    const fs::path journal = given.run_dir / "tasks.jsonl";
    if (!fs::is_regular_file(journal)) {
        throw InputError(fmt::format("{} is not a run directory with a tasks.jsonl", given.run_dir.string()));
    }
    // Resolved now, since `latest` is about to point at this replay.
    const fs::path run_dir = fs::canonical(given.run_dir);
    require_known_layout(run_dir);
    RunRequest request = given.request;
    request.file = request.file.empty() ? run_dir / saved_config_name : request.file;
    request.replay = true;
    request.lab_only = !given.agreed;
    request.overrides = {"replay.file.name=" + escape_expansion((run_dir / "tasks.jsonl").string()),
                         "replay.timestamp=" + given.task, "replay.from=" + given.from,
                         given.by_name ? "replay.by=name" : "replay.by=role", "duration=0"};
    return conduct_until_signal(request, given.options);
}

}  // namespace

Subcommand replay_command(CLI::App& app) {
    const auto given = std::make_shared<ReplayArguments>();
    CLI::App* const parser = app.add_subcommand("replay", "Run recorded tasks again");
    parser->add_option("RUN_DIR", given->run_dir, "The run")->required();
    parser->add_option("--task", given->task, "The task's timestamp; by default the one that failed");
    parser->add_option("--from", given->from, "Begin with this earlier task");
    parser->add_option("--times", given->request.times, "Repeat, and report how often it failed")
        ->check(CLI::Range(1, 100000));
    parser->add_flag("--by-name", given->by_name,
                     "Hit the recorded nodes, not those that hold their roles now");
    parser->add_option("--config", given->request.file, "Use this file's cluster and settings")
        ->type_name("FILE");
    parser->add_flag("--yes", given->agreed, "Agree to inject faults on real hosts");
    parser->add_flag("--dry-run", given->request.dry_run, "Only say what would happen to whom");
    given->options.add_to(*parser);
    return {parser, [given] { return replay(*given); }};
}

}  // namespace failover
