#include <fmt/core.h>

#include <failover/base/text.hpp>
#include <failover/base/time.hpp>
#include <failover/report/summary.hpp>

namespace failover {
namespace {

std::string shouted(std::string word) {
    std::ranges::transform(word, word.begin(), [](char letter) { return letter - 'a' + 'A'; });
    return word;
}

std::string median_and_worst(const Json& figures, const char* name) {
    if (!figures.contains(name)) {
        return "-";
    }
    const auto seconds = [&](const char* which) { return format_seconds(Duration(figures[name].at(which))); };
    return figures[name].at("count") == 1 ? seconds("max") : seconds("p50") + " / " + seconds("max");
}

std::string action_table(const Json& by_action) {
    constexpr std::string_view row = "  {:<23}{:>8}{:>7}{:>5}  {:<18}{:<18}{}\n";
    std::string table =
        fmt::format(row, "median / worst", "planned", "proven", "idle", "outage", "new leader", "converged");
    for (const auto& [type, figures] : by_action.items()) {
        table +=
            fmt::format(row, type, figures.value("planned", 0), figures.value("proven", 0),
                        figures.value("idle", 0), median_and_worst(figures, "longest_outage_ms"),
                        median_and_worst(figures, "new_leader_ms"), median_and_worst(figures, "converge_ms"));
    }
    return table;
}

}  // namespace

std::string replay_command_line(const std::string& program, const fs::path& run_dir, bool lab) {
    return fmt::format("{} replay {}{}", shell_quote(program), shell_quote(run_dir.string()),
                       lab ? "" : " --yes");
}

std::string replay_command_line(const Json& result, const fs::path& run_dir, const std::string& program,
                                bool lab) {
    // A failure between tasks leaves no failed task in the journal for `replay` to find.
    const bool between_tasks = result.at("failed_tasks") == 0 && !result.at("failed_task").is_null();
    const Json from = result.value("replay_from", Json());
    return replay_command_line(program, run_dir, lab) + (from.is_null() ? "" : " --from " + to_text(from)) +
           (between_tasks || !from.is_null() ? " --task " + to_text(result["failed_task"]) : "");
}

std::string summary_text(const Json& result, const fs::path& run_dir, const std::string& program, bool lab) {
    std::string text =
        fmt::format("{}: {}{}\n", shouted(result.at("verdict")), result.at("reason").get<std::string>(),
                    result.at("interrupted") ? " (interrupted)" : "");
    if (const Json& witness = result.at("witness"); witness.is_object()) {
        for (const std::string& line : witness.value("lines", Strings())) {
            text += fmt::format("    {}\n", line);
        }
    }
    const auto add_line = [&](std::string_view label, std::string_view value) {
        text += fmt::format("  {:<9}{}\n", label, value);
    };
    if (result.contains("violation")) {
        add_line("also", result["violation"].get<std::string>());
    }
    if (result.at("repeats") > 1) {
        add_line("failed", fmt::format("{} of {} times", result.at("failed_repeats").get<int>(),
                                       result["repeats"].get<int>()));
    } else if (result.at("failed_tasks") > 1) {
        add_line("failed", fmt::format("{} of {} tasks", result["failed_tasks"].get<int>(),
                                       result.at("tasks").get<int>()));
    }
    add_line("seed", to_text(result.at("seed")));
    add_line("run", run_dir.string());
    if (fs::exists(run_dir / "report.html")) {
        add_line("report", (run_dir / "report.html").string());
    }
    if (!result.at("failed_task").is_null()) {
        add_line("replay", replay_command_line(result, run_dir, program, lab));
    }
    if (!result.at("by_action").empty()) {
        text += '\n' + action_table(result["by_action"]);
    }
    return printable(text);
}

}  // namespace failover
