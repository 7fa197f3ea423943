#include <set>
#include <utility>

#include <fmt/core.h>

#include <failover/record/outcome.hpp>

namespace failover {
namespace {

std::string outage_clause(std::int64_t milliseconds) {
    return "; longest outage " + format_seconds(Duration(milliseconds));
}

// What a summary adds to a failure's message.
std::string circumstances_of(const event::EarlierDamage& damage, const event::TaskFinished* task) {
    std::string text = task == nullptr || task->faults.empty() ? "" : " after " + task->faults;
    if (damage.earlier_damage) {
        text += "; the cause may be " + *damage.earlier_damage;
    }
    return task != nullptr && task->figures.longest_outage_ms
               ? text + outage_clause(*task->figures.longest_outage_ms)
               : text;
}

std::optional<std::int64_t> timestamp_in(const Json& value) {
    return value.is_null() ? std::nullopt : std::optional(value.get<std::int64_t>());
}

}  // namespace

void RunTally::Distribution::add(std::int64_t value) {
    ++counts_[value];
    ++total_;
}

Spread RunTally::Distribution::spread() const {
    const auto percentile = [this](std::int64_t percent) {
        std::int64_t seen = 0;
        const auto reaches = [&](const auto& entry) {
            return (seen += entry.second) * 100 >= total_ * percent;
        };
        return std::ranges::find_if(counts_, reaches)->first;
    };
    return {total_, percentile(50), percentile(90), percentile(100)};
}

void RunTally::add(const Event& event) {
    if (event.as<event::RunStarted>() != nullptr) {
        start_ = fields_of(event.body);
        ++repeats_;
        repeat_failed_ = false;
    } else if (const auto* end = event.as<event::RunFinished>()) {
        ++repeats_finished_;
        interrupted_ = interrupted_ || end->interrupted;
    } else if (const auto* task = event.as<event::TaskFinished>()) {
        add_task(*task);
    } else if (const auto* found = event.as<event::Found>()) {
        add_finding(*found, *found, nullptr);
        worst_ = std::max(worst_, found->verdict);
    } else if (const auto* refusal = event.as<event::Refused>()) {
        add_finding({Verdict::error, "refused", refusal->message}, {}, nullptr);
        worst_ = Verdict::error;
    } else if (const auto* tool = event.as<event::ToolFigures>()) {
        tool_figures_.update(tool->figures);
    }
}

void RunTally::add_finding(const Finding& finding, const event::EarlierDamage& damage,
                           const event::TaskFinished* task) {
    const bool failed = finding.verdict == Verdict::fail;
    first_causes_.emplace(
        finding.verdict, Cause{finding.kind, finding.message + (failed ? circumstances_of(damage, task) : ""),
                               finding.witness});
    if (failed && !std::exchange(repeat_failed_, true)) {
        ++failed_repeats_;
        // A failure between tasks is put down to the task before it.
        if (failed_task_.is_null()) {
            failed_task_ = last_task_;
            replay_from_ = damage.replay_from ? Json(*damage.replay_from) : Json();
            between_tasks_ = task == nullptr;
        }
    }
}

void RunTally::add_task(const event::TaskFinished& task) {
    ++tasks_;
    last_task_ = task.task;
    add_figures(task);
    if (task.cut_short || task.set_aside) {
        return;
    }
    ++judged_tasks_;
    add_to_group(task);
    for (const Finding& finding : task.findings) {
        add_finding(finding, task, &task);
    }
    failed_tasks_ += task.first(Verdict::fail) != nullptr ? 1 : 0;
    if (task.verdict == Verdict::inconclusive) {
        ++inconclusive_tasks_;
    } else {
        worst_ = std::max(worst_, task.verdict);
    }
}

void RunTally::add_figures(const event::TaskFinished& task) {
    const event::TaskFigures& figures = task.figures;
    data_checked_ = data_checked_ || figures.longest_outage_ms;
    totals_.acknowledged_writes += figures.acknowledged_writes;
    totals_.lost_writes += figures.lost_writes;
    totals_.stale_reads += figures.stale_reads;
    totals_.longest_outage_ms = std::max(totals_.longest_outage_ms, figures.longest_outage_ms.value_or(0));
    headline_ = figures.headline.empty() ? headline_ : figures.headline;
    for (const auto& [name, count] : figures.counts) {
        counts_[name] += count;
    }
    std::set<std::string> struck;
    for (const event::ActionRecord& action : task.actions) {
        const bool idle = action.contact.value_or(1) == 0;
        ActionFigures& of_type = by_action_[action.type];
        ++of_type.planned;
        of_type.proven += action.proven ? 1 : 0;
        of_type.idle += idle ? 1 : 0;
        if (action.proven && !idle && !task.cut_short && struck.insert(action.type).second) {
            ++of_type.tasks;
            for (const auto& [name, time] : figures.times) {
                of_type.spreads[name].add(time);
            }
        }
    }
}

void RunTally::add_to_group(const event::TaskFinished& task) {
    // Random tasks of several actions have ever new names.
    constexpr std::size_t most_groups = 200;
    if (!task.is_telling()) {
        return;
    }
    const std::string name = task.group();
    GroupFigures& group =
        by_task_[by_task_.size() < most_groups || by_task_.contains(name) ? name : "other tasks"];
    ++group.tasks;
    group.without_failover += task.figures.failover == false ? 1 : 0;
    for (const auto& [figure, time] : task.figures.times) {
        group.spreads[figure].add(time);
    }
}

Verdict RunTally::verdict() const {
    const bool too_little = judged_tasks_ == 0 || inconclusive_tasks_ * 10 > judged_tasks_;
    return std::max(worst_, too_little ? Verdict::inconclusive : Verdict::pass);
}

std::string RunTally::describe_pass() const {
    std::string reason = counted(judged_tasks_ - inconclusive_tasks_, "task") + " passed";
    if (const auto first = first_causes_.find(Verdict::inconclusive);
        inconclusive_tasks_ > 0 && first != first_causes_.end()) {
        reason += fmt::format(" and {} inconclusive ({}{})", inconclusive_tasks_,
                              inconclusive_tasks_ > 1 ? "the first: " : "", first->second.reason);
    }
    // The totals also cover the tasks in a checkpoint of an earlier release, which kept no other counts.
    Counts counts = counts_;
    counts["numbers"] += numbers_;
    counts["acknowledged_writes"] = totals_.acknowledged_writes;
    counts["lost_writes"] = totals_.lost_writes;
    counts["stale_reads"] = totals_.stale_reads;
    if (std::ranges::any_of(counts_, [](const auto& count) { return count.second > 0; })) {
        reason += "; " + fill_headline(headline_, counts) + outage_clause(totals_.longest_outage_ms);
    }
    return data_checked_ ? reason : reason + "; no data validator ran";
}

RunTally::Cause RunTally::cause() const {
    if (verdict() == Verdict::pass) {
        return {.reason = describe_pass()};
    }
    if (!first_causes_.contains(verdict())) {
        return {"no-task", "the run ended before any task was judged"};
    }
    Cause first = first_causes_.at(verdict());
    if (worst_ == Verdict::pass && judged_tasks_ > 1) {
        first.reason = fmt::format("{} of {} tasks inconclusive; the first: {}", inconclusive_tasks_,
                                   judged_tasks_, first.reason);
    }
    return first;
}

RunResult RunTally::result() const {
    const Cause why = cause();
    const event::RunStarted began = start();
    RunResult result{.verdict = verdict(),
                     .reason = why.reason,
                     .kind = why.kind.empty() ? std::nullopt : std::optional(why.kind),
                     .witness = why.witness,
                     .interrupted = interrupted_ || repeats_finished_ < repeats_,
                     .seed = began.seed,
                     .client_timeout_ms = began.client_timeout_ms,
                     .tasks = tasks_,
                     .failed_tasks = failed_tasks_,
                     .inconclusive_tasks = inconclusive_tasks_,
                     .failed_task = timestamp_in(failed_task_),
                     .replay_from = timestamp_in(replay_from_),
                     .between_tasks = !failed_task_.is_null() && (between_tasks_ || failed_tasks_ == 0),
                     .repeats = repeats_,
                     .failed_repeats = failed_repeats_,
                     .acknowledged_writes = totals_.acknowledged_writes,
                     .lost_writes = totals_.lost_writes,
                     .stale_reads = totals_.stale_reads,
                     .longest_outage_ms = totals_.longest_outage_ms,
                     .labels = began.labels,
                     .tool_figures = tool_figures_};
    for (const auto& [name, figures] : by_task_) {
        GroupSummary& group = result.by_task[name] = {figures.tasks, figures.without_failover};
        for (const auto& [figure, distribution] : figures.spreads) {
            group.times[figure] = distribution.spread();
        }
        for (const auto& [figure, worst] :
             {std::pair("rto_ms", &result.rto_ms), std::pair("rpo_ms", &result.rpo_ms)}) {
            if (group.times.contains(figure)) {
                worst->emplace(std::max(worst->value_or(0), group.times[figure].max));
            }
        }
    }
    if (result.verdict == Verdict::error && first_causes_.contains(Verdict::fail)) {
        result.violation = first_causes_.at(Verdict::fail).reason;
    }
    for (const auto& [type, figures] : by_action_) {
        ActionSummary& summary =
            result.by_action[type] = {figures.tasks, figures.planned, figures.proven, figures.idle};
        for (const auto& [name, distribution] : figures.spreads) {
            summary.times[name] = distribution.spread();
        }
    }
    return result;
}

}  // namespace failover
