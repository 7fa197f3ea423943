#include <fmt/core.h>

#include <failover/load/run/gate.hpp>

namespace failover::load {
namespace {

// Without a threshold of its own, a baseline may have this share of errors.
constexpr double tolerated_error_ratio = 0.01;

std::map<std::string, double> measures_of(const Traffic& traffic) {
    return {{"p99_ms", in_ms(traffic.tally.latency.quantile(0.99))},
            {"error_ratio", traffic.error_ratio()},
            {"tps", traffic.throughput()}};
}

}  // namespace

void Gate::add(const Traffic& slice, Micros reached, bool faulted) {
    whole_.append(slice);
    since_baseline_.append(slice);
    if (task_) {
        task_->append(slice);
        // A request that a fault has held up is counted when it ends, which may be after the fault.
        if (faulted || (during_faults_.length > 0us && slice.tally.earliest_due < faults_ended_)) {
            during_faults_.append(slice);
        }
        faults_ended_ = faulted ? reached : faults_ended_;
        follow_slowest_second(slice, faulted);
    } else if (is_warming_up()) {
        trial_.append(slice);
        if (trial_.length >= baseline_length_ && trial_.tally.requests() > 0) {
            has_baseline_ = trial_.tally.successes() > 0 &&
                            trial_.error_ratio() <= thresholds_.error_ratio.value_or(tolerated_error_ratio);
            since_baseline_ = trial_;
            trial_ = {};
        }
    }
}

void Gate::follow_slowest_second(const Traffic& slice, bool faulted) {
    if (!faulted || !thresholds_.tps || !thresholds_.in_fault_window) {
        faulted_second_.clear();
        return;
    }
    faulted_second_.push_back(slice);
    if (std::ssize(faulted_second_) == slices_per_second) {
        Traffic second;
        std::ranges::for_each(faulted_second_, [&](const Traffic& part) { second.append(part); });
        if (!slowest_second_ || second.throughput() < slowest_second_->throughput()) {
            slowest_second_ = std::move(second);
        }
        faulted_second_.pop_front();
    }
}

void Gate::note_worst(const std::string& name, double value) {
    double& worst = worst_.try_emplace(name, value).first->second;
    worst = name == "tps" ? std::min(worst, value) : std::max(worst, value);
}

void Gate::begin_task() {
    task_.emplace();
    slowest_second_.reset();
    during_faults_ = {};
}

std::vector<Finding> Gate::judge_part(const Traffic& traffic, const std::string& prefix) {
    std::vector<Finding> findings = judge(traffic, thresholds_);
    for (Finding& finding : findings) {
        finding.message.insert(0, prefix);
        breached_ = breached_ || finding.kind != "no-load";
    }
    if (traffic.tally.requests() > 0) {
        for (const auto& [name, value] : measures_of(traffic)) {
            note_worst(name, value);
        }
    }
    return findings;
}

std::vector<Finding> Gate::judge_task(std::int64_t task) {
    Judgement judgement{judge_part(task_.value(), "")};
    if (thresholds_.in_fault_window && during_faults_.length > 0us && judgement.verdict() < Verdict::fail) {
        judgement.add({judge_part(during_faults_, "during the faults, ")});
    }
    if (slowest_second_) {
        note_worst("tps", slowest_second_->throughput());
        for (Finding& finding : judge_throughput(*slowest_second_, thresholds_)) {
            finding.message.insert(0, "in the slowest second of the faults, ");
            judgement.findings.push_back(std::move(finding));
            breached_ = true;
        }
    }
    passed_task_ = judgement.findings.empty() ? std::optional(task) : std::nullopt;
    return judgement.findings;
}

std::vector<Finding> Gate::judge_since_task() {
    const std::optional<std::int64_t> task = std::exchange(passed_task_, std::nullopt);
    return task ? judge_part(task_.value(), fmt::format("in task {} and the time after it, ", *task))
                : std::vector<Finding>();
}

std::vector<Finding> Gate::judge_whole() {
    judged_whole_ = has_baseline_ ? since_baseline_ : whole_;
    std::vector<Finding> findings = breached_ ? std::vector<Finding>() : judge(*judged_whole_, thresholds_);
    // Each task has said so for itself.
    std::erase_if(findings, [](const Finding& finding) { return finding.kind == "no-load"; });
    for (Finding& finding : findings) {
        finding.message.insert(0, "over the whole run, ");
    }
    return findings;
}

Json Gate::figures() const {
    const std::map<std::string, std::optional<double>> limits{
        {"p99_ms", thresholds_.p99 ? std::optional(in_ms(*thresholds_.p99)) : std::nullopt},
        {"error_ratio", thresholds_.error_ratio},
        {"tps", thresholds_.tps}};
    const Traffic& whole = judged_whole_ ? *judged_whole_ : whole_;
    Json figures = Json::object();
    for (const auto& [name, value] : measures_of(whole)) {
        if (const std::optional<double>& limit = limits.at(name); limit && whole.tally.requests() > 0) {
            figures[name] = {{"limit", *limit},
                             {"run", value},
                             {"worst", worst_.contains(name) ? Json(worst_.at(name)) : Json()}};
        }
    }
    return figures;
}

}  // namespace failover::load
