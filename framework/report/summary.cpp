#include <fmt/core.h>

#include <failover/base/text.hpp>
#include <failover/base/time.hpp>
#include <failover/report/summary.hpp>

namespace failover {
namespace {

std::string median_and_worst(const ActionSummary& action, const char* figure) {
    const auto found = action.times.find(figure);
    if (found == action.times.end()) {
        return "-";
    }
    const std::string worst = format_seconds(Duration(found->second.max));
    return found->second.count == 1 ? worst : format_seconds(Duration(found->second.p50)) + " / " + worst;
}

std::string action_table(const RunResult& result) {
    constexpr std::string_view row = "  {:<23}{:>8}{:>7}{:>5}  {:<18}{:<18}{}\n";
    std::string table =
        fmt::format(row, "median / worst", "planned", "proven", "idle", "outage", "new leader", "converged");
    for (const auto& [type, action] : result.by_action) {
        table +=
            fmt::format(row, type, action.planned, action.proven, action.idle,
                        median_and_worst(action, "longest_outage_ms"),
                        median_and_worst(action, "new_leader_ms"), median_and_worst(action, "converge_ms"));
    }
    return table;
}

}  // namespace

std::string summary_text(const RunResult& result, const fs::path& run_dir, const ReplayCommand& replay) {
    std::string verdict(to_string(result.verdict));
    std::ranges::transform(verdict, verdict.begin(), toupper);
    std::string text =
        fmt::format("{}: {}{}\n", verdict, result.reason, result.interrupted ? " (interrupted)" : "");
    for (const std::string& line : witness_lines(result.witness)) {
        text += fmt::format("    {}\n", line);
    }
    const auto add_line = [&](std::string_view label, std::string_view value) {
        text += value.empty() ? "" : fmt::format("  {:<9}{}\n", label, value);
    };
    add_line("also", result.violation.value_or(""));
    if (result.repeats > 1) {
        add_line("failed", fmt::format("{} of {} times", result.failed_repeats, result.repeats));
    } else if (result.failed_tasks > 1) {
        add_line("failed", fmt::format("{} of {} tasks", result.failed_tasks, result.tasks));
    }
    add_line("seed", result.seed ? std::to_string(*result.seed) : "");
    add_line("run", run_dir.string());
    add_line("report", fs::exists(run_dir / "report.html") ? (run_dir / "report.html").string() : "");
    add_line("replay", replay.of_failure(result));
    return printable(result.by_action.empty() ? text : text + '\n' + action_table(result));
}

}  // namespace failover
