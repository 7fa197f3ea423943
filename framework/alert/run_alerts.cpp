#include <fmt/core.h>

#include <failover/alert/run_alerts.hpp>
#include <failover/record/outcome.hpp>
#include <failover/report/summary.hpp>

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

Alert RunAlerts::about(const RunResult& result, const char* occasion, const std::string& closing) const {
    const ReplayCommand replay(card_.program, run_dir_, start_.disposable);
    const std::string summary = summary_text(result, run_dir_, replay);
    Strings where{start_.system, start_.place(), card_.host};
    std::erase(where, "");
    Alert alert{fmt::format("{} ({})", summary.substr(0, summary.find('\n')), join(where)),
                fmt::format("{}\nOn {}, from {}.{}\n", summary, card_.host, card_.file, closing),
                {{"event", occasion}, {"host", card_.host}, {"run", run_dir_.string()}, {"replay", nullptr}}};
    const Json stored = result;
    for (const char* const name :
         {"verdict", "reason", "kind", "failed_task", "interrupted", "rto_ms", "rpo_ms", "labels"}) {
        alert.fields[name] = stored.at(name);
    }
    if (result.failed_task) {
        alert.fields["replay"] = replay.of_failure(result);
    }
    return alert;
}

std::optional<Alert> RunAlerts::add(const Event& event) {
    if (const auto* start = event.as<event::RunStarted>()) {
        start_ = *start;
    } else if (const auto* planned = event.as<event::TaskPlanned>()) {
        last_round_ = planned->round == planned->rounds;
    }
    const auto* const task = event.as<event::TaskFinished>();
    if (!goes_on_ || last_round_ || task == nullptr || task->verdict != Verdict::fail) {
        return std::nullopt;
    }
    RunTally alone;
    alone.add({event.time, start_});
    alone.add(event);
    RunResult result = alone.result();
    const std::string kind = result.kind.value_or("");
    Repeats& repeats =
        repeats_[repeats_.contains(kind) || repeats_.size() < most_kinds_told_apart ? kind : ""];
    const std::int64_t now = event.time;
    if (repeats.told_at > 0 && Duration(now - repeats.told_at) < fold_) {
        ++repeats.folded;
        return std::nullopt;
    }
    const std::int64_t folded = std::exchange(repeats, {.told_at = now}).folded;
    result.interrupted = false;
    // This makes the replay command name the task, which need not be the run's first failure.
    result.between_tasks = true;
    Alert alert =
        about(result, "task_failed",
              fmt::format(
                  "\n{}The campaign goes on, and says no more of this kind of failure for {}.",
                  folded > 0 ? counted(folded, "more task") + " failed like this since the last alert. " : "",
                  format_duration(fold_)));
    alert.fields["folded"] = folded;
    return alert;
}

std::optional<Alert> RunAlerts::at_end(const RunResult& result) const {
    return result.verdict == Verdict::pass
               ? std::nullopt
               : std::optional(about(result, "run_ended", " The campaign has ended."));
}

}  // namespace failover
