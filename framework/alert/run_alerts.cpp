#include <fmt/core.h>

#include <failover/alert/run_alerts.hpp>
#include <failover/report/summary.hpp>
#include <failover/report/tally.hpp>

namespace failover {
namespace {

// A script may give every failure a kind of its own. Those beyond these fold together.
constexpr std::size_t most_kinds_told_apart = 16;

}  // namespace

RunAlerts::RunAlerts(fs::path run_dir, RunCard card, const Settings& settings)
    : run_dir_(std::move(run_dir)),
      card_(std::move(card)),
      goes_on_(settings.text("on.failure") == "continue"),
      fold_(settings.duration("alert.fold")) {}

Alert RunAlerts::about(const Json& result, const char* event, const std::string& closing) const {
    const bool lab = start_.value("lab", false);
    const std::string summary = summary_text(result, run_dir_, card_.program, lab);
    Strings where{start_.value("system", ""), lab ? "lab" : start_.value("cluster", ""), card_.host};
    std::erase(where, "");
    Alert alert{fmt::format("{} ({})", summary.substr(0, summary.find('\n')), join(where)),
                fmt::format("{}\nOn {}, from {}.{}\n", summary, card_.host, card_.file, closing),
                {{"event", event}, {"host", card_.host}, {"run", run_dir_.string()}, {"replay", nullptr}}};
    for (const char* const name : {"verdict", "reason", "kind", "failed_task", "interrupted"}) {
        alert.fields[name] = result.at(name);
    }
    if (!result.at("failed_task").is_null()) {
        alert.fields["replay"] = replay_command_line(result, run_dir_, card_.program, lab);
    }
    return alert;
}

std::optional<Alert> RunAlerts::add(const Json& event) {
    if (event.at("event") == "run_started") {
        start_ = event;
    } else if (event.at("event") == "task_planned") {
        last_round_ = event.value("round", 1) == event.value("rounds", 0);
    }
    if (!goes_on_ || last_round_ || event.at("event") != "task_finished" || event.at("verdict") != "fail") {
        return std::nullopt;
    }
    Tally alone;
    alone.add(start_);
    alone.add(event);
    Json result = alone.result();
    const std::string kind = result.at("kind");
    Repeats& repeats =
        repeats_[repeats_.contains(kind) || repeats_.size() < most_kinds_told_apart ? kind : ""];
    const std::int64_t now = event.at("time");
    if (repeats.told_at > 0 && Duration(now - repeats.told_at) < fold_) {
        ++repeats.folded;
        return std::nullopt;
    }
    const std::int64_t folded = std::exchange(repeats, {.told_at = now}).folded;
    // With no count of failed tasks, the replay command names this one.
    result.update({{"interrupted", false}, {"failed_tasks", 0}});
    Alert alert =
        about(result, "task_failed",
              fmt::format(
                  "\n{}The campaign goes on, and says no more of this kind of failure for {}.",
                  folded > 0 ? counted(folded, "more task") + " failed like this since the last alert. " : "",
                  format_duration(fold_)));
    alert.fields["folded"] = folded;
    return alert;
}

std::optional<Alert> RunAlerts::at_end(const Json& result) const {
    return result.at("verdict") == "pass"
               ? std::nullopt
               : std::optional(about(result, "run_ended", " The campaign has ended."));
}

}  // namespace failover
