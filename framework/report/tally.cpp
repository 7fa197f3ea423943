#include <set>

#include <fmt/core.h>

#include <failover/base/text.hpp>
#include <failover/base/time.hpp>
#include <failover/report/tally.hpp>

namespace failover {
namespace {

std::string outage_clause(std::int64_t milliseconds) {
    return "; longest outage " + format_seconds(Duration(milliseconds));
}

// What a summary adds to a failure's message.
std::string circumstances_in(const Json& record) {
    const std::string faults = record.value("faults", "");
    std::string text = faults.empty() ? "" : " after " + faults;
    if (record.contains("earlier_damage")) {
        text += "; the cause may be " + record["earlier_damage"].get<std::string>();
    }
    const Json outage = record.value("figures", Json::object()).value("longest_outage_ms", Json());
    return outage.is_null() ? text : text + outage_clause(outage);
}

}  // namespace

void Tally::Spread::add(std::int64_t value) {
    ++counts_[value];
    ++total_;
}

Json Tally::Spread::summary() const {
    const auto percentile = [this](std::int64_t percent) {
        std::int64_t seen = 0;
        return std::ranges::find_if(
                   counts_,
                   [&](const auto& entry) { return (seen += entry.second) * 100 >= total_ * percent; })
            ->first;
    };
    return {{"count", total_}, {"p50", percentile(50)}, {"p90", percentile(90)}, {"max", percentile(100)}};
}

void Tally::add(const Json& event) {
    const std::string kind = event.at("event");
    if (kind == "run_started") {
        start_ = event;
        ++repeats_;
        repeat_failed_ = false;
    } else if (kind == "run_finished") {
        ++repeats_finished_;
        interrupted_ = interrupted_ || event.at("interrupted");
    } else if (kind == "task_finished") {
        add_task(event);
    } else if (kind == "finding") {
        add_finding(event, event);
        worst_ = std::max(worst_, verdict_named(event.at("verdict")));
    } else if (kind == "refused") {
        add_finding(Finding{Verdict::error, "refused", event.at("message")}, event);
        worst_ = Verdict::error;
    } else if (kind == "figures") {
        tool_figures_.update(event.at("figures"));
    }
}

void Tally::add_finding(const Json& finding, const Json& record) {
    const Verdict verdict = verdict_named(finding.at("verdict"));
    const std::string message = finding.at("message");
    const std::string circumstances = verdict == Verdict::fail ? circumstances_in(record) : "";
    first_causes_.emplace(verdict, Cause{finding.at("kind"), message + circumstances, finding.at("witness")});
    if (verdict == Verdict::fail && !std::exchange(repeat_failed_, true)) {
        ++failed_repeats_;
        // What goes wrong between tasks is put down to the one before.
        if (failed_task_.is_null()) {
            failed_task_ = last_task_;
            replay_from_ = record.value("replay_from", Json());
        }
    }
}

void Tally::add_task(const Json& task) {
    ++tasks_;
    last_task_ = task.at("task");
    add_figures(task);
    if (task.at("cut_short") || task.value("set_aside", false)) {
        return;
    }
    ++judged_tasks_;
    bool failed = false;
    for (const Json& finding : task.at("findings")) {
        add_finding(finding, task);
        failed = failed || finding.at("verdict") == "fail";
    }
    failed_tasks_ += failed ? 1 : 0;
    const Verdict verdict = verdict_named(task.at("verdict"));
    if (verdict == Verdict::inconclusive) {
        ++inconclusive_tasks_;
    } else {
        worst_ = std::max(worst_, verdict);
    }
}

void Tally::add_figures(const Json& task) {
    const Json& figures = task.at("figures");
    data_checked_ = data_checked_ || figures.contains("longest_outage_ms");
    numbers_ += figures.value<std::int64_t>("numbers", 0);
    for (auto& [name, total] : totals_) {
        const auto value = figures.value<std::int64_t>(name, 0);
        total = name.starts_with("longest") ? std::max(total, value) : total + value;
    }
    std::set<std::string> types;
    for (const Json& action : task.at("actions")) {
        const bool idle = action.value("contact", Json()) == 0;
        ActionFigures& of_type = by_action_[action.at("type")];
        ++of_type.planned;
        of_type.proven += action.at("proven") ? 1 : 0;
        of_type.idle += idle ? 1 : 0;
        if (action.at("proven") && !idle && !task.at("cut_short")) {
            types.insert(action.at("type").get<std::string>());
        }
    }
    for (const std::string& type : types) {
        ++by_action_[type].tasks;
        for (const char* const name : {"longest_outage_ms", "new_leader_ms", "converge_ms", "lost_span_ms"}) {
            if (figures.contains(name) && figures[name].is_number()) {
                by_action_[type].spreads[name].add(figures[name]);
            }
        }
    }
}

Verdict Tally::verdict() const {
    const bool too_little = judged_tasks_ == 0 || inconclusive_tasks_ * 10 > judged_tasks_;
    return std::max(worst_, too_little ? Verdict::inconclusive : Verdict::pass);
}

Tally::Cause Tally::cause() const {
    if (verdict() == Verdict::pass) {
        std::string reason = counted(judged_tasks_ - inconclusive_tasks_, "task") + " passed";
        if (inconclusive_tasks_ > 0) {
            reason += fmt::format(" and {} inconclusive ({}{})", inconclusive_tasks_,
                                  inconclusive_tasks_ > 1 ? "the first: " : "",
                                  first_causes_.at(Verdict::inconclusive).reason);
        }
        if (const std::int64_t writes = totals_.at("acknowledged_writes"); writes > 0) {
            reason += fmt::format("; {} of {} acknowledged writes lost, {}{}", totals_.at("lost_writes"),
                                  writes, counted(totals_.at("stale_reads"), "stale read"),
                                  outage_clause(totals_.at("longest_outage_ms")));
        } else if (numbers_ > 0) {
            reason += fmt::format("; {} in order{}", counted(numbers_, "number"),
                                  outage_clause(totals_.at("longest_outage_ms")));
        }
        return {.reason = data_checked_ ? reason : reason + "; no data validator ran"};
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

Json Tally::result() const {
    const Cause why = cause();
    Json result = tool_figures_;
    result.update(totals_);
    result.update({{"format", result_format},
                   {"verdict", to_string(verdict())},
                   {"reason", why.reason},
                   {"kind", why.kind.empty() ? Json() : Json(why.kind)},
                   {"witness", why.witness},
                   {"interrupted", interrupted_ || repeats_finished_ < repeats_},
                   {"seed", start_.value("seed", Json())},
                   {"client_timeout_ms", start_.value("client_timeout_ms", Json())},
                   {"tasks", tasks_},
                   {"failed_tasks", failed_tasks_},
                   {"inconclusive_tasks", inconclusive_tasks_},
                   {"failed_task", failed_task_},
                   {"replay_from", replay_from_},
                   {"repeats", repeats_},
                   {"failed_repeats", failed_repeats_},
                   {"by_action", Json::object()}});
    if (verdict() == Verdict::error && first_causes_.contains(Verdict::fail)) {
        result["violation"] = first_causes_.at(Verdict::fail).reason;
    }
    for (const auto& [type, figures] : by_action_) {
        Json& entry = result["by_action"][type] = {{"tasks", figures.tasks},
                                                   {"planned", figures.planned},
                                                   {"proven", figures.proven},
                                                   {"idle", figures.idle}};
        for (const auto& [name, spread] : figures.spreads) {
            entry[name] = spread.summary();
        }
    }
    return result;
}

}  // namespace failover
