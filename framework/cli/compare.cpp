#include <iostream>

#include <fmt/core.h>

#include <failover/report/comparison.hpp>
#include <failover/report/summary.hpp>

#include "run_options.hpp"

namespace failover {
namespace {

struct CompareArguments {
    fs::path before;
    fs::path after;
    bool json = false;
};

int compare_runs(const CompareArguments& given) {
    const Comparison comparison(read_journal(recorded_run(given.before) / "tasks.jsonl"),
                                read_journal(recorded_run(given.after) / "tasks.jsonl"));
    Json json = comparison.json();
    std::string text = comparison.headline() + '\n';
    for (const auto& [side, run_dir] : {std::pair("a", given.before), std::pair("b", given.after)}) {
        const std::optional<RunResult> result = RunResult::load(run_dir);
        const std::string verdict(result ? to_string(result->verdict) : "unfinished");
        const auto labels = result.value_or(RunResult()).labels;
        json[side] = {{"run", fs::canonical(run_dir)}, {"verdict", verdict}, {"labels", labels}};
        text += fmt::format("  {}  {}: {}{}\n", side[0] == 'a' ? 'A' : 'B', run_dir.string(), verdict,
                            labels.empty() ? "" : "; " + describe_labels(labels));
    }
    std::cout << (given.json ? to_text(json, 2) + '\n' : printable(text + comparison.table()));
    return exit_status(comparison.verdict());
}

}  // namespace

Subcommand compare_command(CLI::App& app) {
    const auto given = std::make_shared<CompareArguments>();
    CLI::App* const parser =
        app.add_subcommand("compare", "Say whether a run's RTO, RPO, p99 or errors are worse than another's");
    parser->add_option("A", given->before, "The directory of the run to compare with")->required();
    parser->add_option("B", given->after, "The directory of the newer run")->required();
    parser->add_flag("--json", given->json, "Print the comparison as JSON");
    return {parser, [given] { return compare_runs(*given); }};
}

}  // namespace failover
