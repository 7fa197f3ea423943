#include <fmt/core.h>

#include <failover/load/run/recorder.hpp>

namespace failover::load {

Recorder::Recorder(const Plan& plan, const Options& options, const fs::path& directory, EventSink& events,
                   Instant zero)
    : thresholds_(options.thresholds),
      events_(events),
      epoch_zero_(epoch_ms(zero)),
      series_(directory / "load.csv", options.log_limit),
      guard_(options.stops),
      gate_(options),
      end_(plan.duration > 0ms ? plan.duration : never) {
    for (const Sampler& sampler : plan.samplers) {
        samplers_.push_back({sampler.name});
    }
}

void Recorder::add(const Slice& slice) {
    const std::lock_guard lock(mutex_);
    end_ = std::min(end_, slice.ended.value_or(never));
    const Micros from = slice.index * slice_length;
    reached_ = from + slice_length;
    // The wait for the last replies counts as time only where some came.
    Traffic all{slice.total()};
    all.length = std::clamp(std::max(end_, all.tally.last_success) - from, 0us, slice_length);
    const Micros now = std::min(reached_, end_);
    outages_.add(all.tally, now);
    for (std::size_t index = 0; index < samplers_.size(); ++index) {
        SamplerRecord& sampler = samplers_[index];
        Traffic own{index < slice.samplers.size() ? slice.samplers[index] : RequestCounts(), all.length};
        own.outage = sampler.outages.add(own.tally, now);
        sampler.second.append(own);
        sampler.run.append(own);
        all.append({.outage = own.outage});
    }
    all.starved = slice.strain.late;
    all.longest_stall = slice.strain.late;
    run_.append(all);
    const bool faulted = faults_.add(slice.index, all);
    gate_.add(all, reached_, faulted);
    second_.successes += all.tally.successes();
    second_.errors += all.tally.errors();
    second_.waiting = slice.waiting;
    second_.faulted |= faulted;
    second_.majority_down |= majority_down_;
    strain_ = {strain_.cpu + slice.strain.cpu, strain_.late + slice.strain.late,
               strain_.connections + slice.strain.connections};
    dropped_samples_ += slice.dropped_samples;
    for (const std::string& problem : slice.problems) {
        events_.note(problems_.emplace_back(problem));
    }
    if (reached_ % 1s == 0us || slice.ended) {
        end_second(slice);
    }
}

void Recorder::end_second(const Slice& last) {
    const std::int64_t second = last.index / slices_per_second;
    Traffic all{.length = samplers_[0].second.length};
    for (const SamplerRecord& sampler : samplers_) {
        all.tally.merge(sampler.second.tally);
    }
    if (last.ended && all.length == 0us && all.tally.requests() == 0) {
        return;
    }
    Json event = brief_figures(all);
    event.update({{"second", second}, {"began", epoch_zero_ + second * 1000}, {"waiting", last.waiting}});
    for (SamplerRecord& sampler : samplers_) {
        series_.add(second, epoch_zero_ + second * 1000, sampler.name, sampler.second.tally);
        event["samplers"][sampler.name] = brief_figures(std::exchange(sampler.second, {}));
    }
    events_.emit("load", std::move(event));

    if (gate_.is_warming_up()) {
        second_ = {};
        return;
    }
    // Requests that time out after the end were sent before it, so they count.
    if (!stop_ && (reached_ <= end_ || second_.errors > 0)) {
        stop_ = guard_.add(std::exchange(second_, {}));
        if (stop_ && !all.tally.first_error.empty()) {
            stop_->message += fmt::format(" ({})", printable(all.tally.first_error));
        }
    }
}

void Recorder::note_end(Micros time) {
    const std::lock_guard lock(mutex_);
    end_ = std::min(end_, time);
}

std::optional<Finding> Recorder::stop_finding() const {
    if (!stop_) {
        return std::nullopt;
    }
    return Finding{Verdict::fail, "load-stopped",
                   fmt::format("protective stop {}: {}", stop_->reason, stop_->message)};
}

std::optional<Finding> Recorder::alarm() const {
    const std::lock_guard lock(mutex_);
    return stop_finding();
}

bool Recorder::recovered_since(Micros time) const {
    const std::lock_guard lock(mutex_);
    return reached_ > time + slice_length && outages_.open_since() > time;
}

bool Recorder::has_baseline() const {
    const std::lock_guard lock(mutex_);
    return gate_.has_baseline();
}

void Recorder::begin_task() {
    const std::lock_guard lock(mutex_);
    gate_.begin_task();
}

Judgement Recorder::judge_task(std::int64_t task) {
    const std::lock_guard lock(mutex_);
    Json figures = full_figures(gate_.task());
    figures["faults"] = faults_.of_task(task);
    return {gate_.judge_task(task), {{"load", figures}}};
}

std::vector<Finding> Recorder::judge_since_task() {
    const std::lock_guard lock(mutex_);
    return gate_.judge_since_task();
}

std::vector<Finding> Recorder::judge_whole() {
    const std::lock_guard lock(mutex_);
    return gate_.has_tasks() ? gate_.judge_whole() : std::vector<Finding>();
}

std::optional<std::string> Recorder::why_no_success() const {
    const std::lock_guard lock(mutex_);
    if (run_.tally.successes() > 0) {
        return std::nullopt;
    }
    return run_.tally.first_error.empty() ? "none was answered" : printable(run_.tally.first_error);
}

Json Recorder::generator_figures() const {
    Strings limits;
    const auto note = [&](Micros time, std::string_view what) {
        if (time > run_.length / 20) {
            limits.push_back(fmt::format("{} for {}", what, format_seconds(Duration(time / 1ms))));
        }
    };
    note(strain_.cpu, "a sending thread used all of a core");
    note(strain_.late, "a sending thread was kept from running");
    note(strain_.connections, "requests queued because every connection was busy");
    if (const std::uint64_t count = run_.tally.failures[static_cast<std::size_t>(Failure::local)];
        count > 0) {
        limits.push_back(fmt::format("{} requests failed for want of ports, descriptors or memory", count));
    }
    return {{"limited", !limits.empty()},
            {"limits", limits},
            {"cpu_bound_ms", strain_.cpu / 1ms},
            {"late_ms", strain_.late / 1ms},
            {"short_of_connections_ms", strain_.connections / 1ms},
            {"problems", problems_}};
}

Judgement Recorder::judge_run() const {
    const std::lock_guard lock(mutex_);
    Json figures = full_figures(run_);
    figures.update({{"began", epoch_zero_},
                    {"stop_reason", stop_ ? Json(stop_->reason) : Json()},
                    {"generator", generator_figures()},
                    {"jtl_dropped", dropped_samples_},
                    {"thresholds", gate_.figures()},
                    {"faults", faults_.all()}});
    for (const SamplerRecord& sampler : samplers_) {
        figures["samplers"][sampler.name] = full_figures(sampler.run);
    }
    Judgement judgement{.figures = {{"load", figures}}};
    if (const auto stop = stop_finding()) {
        judgement.findings.push_back(*stop);
    }
    for (const std::string& problem : problems_) {
        judgement.findings.push_back({Verdict::inconclusive, "load-incomplete", problem});
    }
    if (!gate_.has_tasks() && !gate_.is_warming_up()) {
        judgement.add({judge(run_, thresholds_)});
    }
    return judgement;
}

}  // namespace failover::load
