#include <fmt/core.h>

#include <failover/base/text.hpp>
#include <failover/base/time.hpp>
#include <failover/report/summary.hpp>

namespace failover {
namespace {

std::string median_and_worst(const auto& summary, const char* figure) {
    const auto found = summary.times.find(figure);
    if (found == summary.times.end()) {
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

// The groups with the longest RTO come first. Empty if no task measured one.
std::string recovery_table(const RunResult& result) {
    constexpr std::size_t most_rows = 12;
    constexpr std::string_view row = "  {:>7}  {:<18}{:<18}{}\n";
    std::multimap<std::int64_t, std::string, std::greater<>> rows;
    for (const auto& [name, group] : result.by_task) {
        if (const auto rto = group.times.find("rto_ms"); rto != group.times.end()) {
            const std::string remark =
                group.without_failover == 0
                    ? ""
                    : fmt::format(": no failover in {} of {}", group.without_failover, group.tasks);
            rows.emplace(rto->second.max,
                         fmt::format(row, rto->second.count, median_and_worst(group, "rto_ms"),
                                     median_and_worst(group, "rpo_ms"), name + remark));
        }
    }
    std::string table = rows.empty() ? "" : '\n' + fmt::format(row, "samples", "RTO", "RPO", "task");
    std::size_t shown = 0;
    for (const auto& [worst, line] : rows) {
        table += ++shown <= most_rows ? line : "";
    }
    return shown <= most_rows ? table
                              : table + fmt::format("  and {} more in result.json\n", shown - most_rows);
}

}  // namespace

std::string describe_labels(const std::map<std::string, std::string>& labels) {
    Strings pairs;
    for (const auto& [key, value] : labels) {
        pairs.push_back(fmt::format("{}={}", key, value));
    }
    return join(pairs);
}

std::string summary_text(const RunResult& result, const fs::path& run_dir, const ReplayCommand& replay) {
    std::string verdict(to_string(result.verdict));
    std::ranges::transform(verdict, verdict.begin(), toupper);
    // The tasks that did not run might have failed, so such a run is not announced as a pass.
    std::string text =
        result.interrupted && result.verdict == Verdict::pass
            ? fmt::format("INTERRUPTED: {}\n", result.reason)
            : fmt::format("{}: {}{}\n", verdict, result.reason, result.interrupted ? " (interrupted)" : "");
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
    if (result.rto_ms && result.rpo_ms) {
        add_line("worst", fmt::format("RTO {}, RPO {}", format_seconds(Duration(*result.rto_ms)),
                                      format_seconds(Duration(*result.rpo_ms))));
    }
    add_line("labels", describe_labels(result.labels));
    add_line("seed", result.seed ? std::to_string(*result.seed) : "");
    add_line("run", run_dir.string());
    add_line("report", fs::exists(run_dir / "report.html") ? (run_dir / "report.html").string() : "");
    add_line("replay", replay.of_failure(result));
    return printable(result.by_action.empty() ? text
                                              : text + '\n' + action_table(result) + recovery_table(result));
}

}  // namespace failover
