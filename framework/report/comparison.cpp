#include <cmath>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include <failover/report/comparison.hpp>

namespace failover {
namespace {

constexpr std::size_t fewest_samples = 5;
// The chance of calling any figure worse although nothing has changed.
constexpr double false_alarm_rate = 0.01;
// A figure with too few samples for the test is suspect below this p.
constexpr double suspicion = 0.02;
constexpr double least_relative_change = 0.1;
constexpr std::array change_words{"unknown",      "too few samples", "looks worse, with too few samples",
                                  "within noise", "better",          "worse"};

struct Measure {
    const char* name;
    const char* title;
    double least_change;  // a smaller one is not worth telling, however sure it is
    double scale;         // from the stored figure to `unit`
    const char* unit;
    std::optional<double> (*of)(const event::TaskFigures&);
};

template <auto member>
std::optional<double> figure_of(const event::TaskFigures& figures) {
    return figures.*member;
}

// The outage is there for runs of earlier releases, which have no RTO.
using event::TaskFigures;
constexpr std::array<Measure, 5> measures{{
    {"rto_ms", "RTO", 50, 0.001, "s", figure_of<&TaskFigures::rto_ms>},
    {"rpo_ms", "RPO", 50, 0.001, "s", figure_of<&TaskFigures::rpo_ms>},
    {"longest_outage_ms", "outage", 50, 0.001, "s", figure_of<&TaskFigures::longest_outage_ms>},
    {"p99_ms", "p99", 1, 1, "ms", figure_of<&TaskFigures::load_p99_ms>},
    {"error_ratio", "errors", 0.001, 100, "%", figure_of<&TaskFigures::load_error_ratio>},
}};

std::vector<double> samples_of(const std::vector<RecordedTask>& tasks, const std::string& group,
                               const Measure& measure) {
    std::vector<double> samples;
    for (const RecordedTask& task : tasks) {
        if (const std::optional<double> value =
                task.group == group ? measure.of(task.figures) : std::nullopt) {
            samples.push_back(*value);
        }
    }
    std::ranges::sort(samples);
    return samples;
}

// As in a run's summary, it is one of the samples.
double median_of(const std::vector<double>& sorted) {
    return sorted[(sorted.size() - 1) / 2];
}

double mean_of(const std::vector<double>& samples) {
    return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

std::set<std::string> groups_of(const std::vector<RecordedTask>& tasks) {
    std::set<std::string> groups;
    std::ranges::transform(tasks, std::inserter(groups, groups.end()), &RecordedTask::group);
    groups.erase("");
    return groups;
}

// The size of the change is that of the medians or the means, since the median of a figure that is mostly 0
// hides it.
bool matters(const FigureChange& change) {
    const auto moved = [&](auto middle) {
        const double before = middle(change.before);
        return std::abs(middle(change.after) - before) >=
               std::max(before * least_relative_change, find_named(measures, change.figure)->least_change);
    };
    return moved(median_of) || moved(mean_of);
}

// With many tests, even samples that do not overlap at all may be unable to show a change.
bool can_reach(const FigureChange& change, double threshold) {
    std::vector<double> low(change.before.size());
    std::vector<double> high(change.after.size());
    std::iota(low.begin(), low.end(), 0.0);
    std::iota(high.begin(), high.end(), static_cast<double>(low.size()));
    return chance_of_being_greater(low, high) <= threshold;
}

void decide(FigureChange& change, double threshold) {
    using enum FigureChange::Finding;
    const double p_worse = chance_of_being_greater(change.before, change.after);
    if (change.finding == too_few || !can_reach(change, threshold)) {
        change.finding = p_worse <= suspicion && matters(change) ? suspect : too_few;
        return;
    }
    const double p_better = chance_of_being_greater(change.after, change.before);
    change.p = std::min(p_worse, p_better);
    change.finding = change.p > threshold || !matters(change) ? same : p_worse < p_better ? worse : better;
}

std::string describe_samples(const std::vector<double>& samples, const Measure& measure) {
    return samples.empty() ? "unknown"
                           : fmt::format("{:.2f} {} (n={})", median_of(samples) * measure.scale, measure.unit,
                                         samples.size());
}

}  // namespace

double chance_of_being_greater(const std::vector<double>& before, const std::vector<double>& after) {
    std::map<double, std::pair<double, double>> counts;  // of each value, in `before` and in `after`
    std::ranges::for_each(before, [&](double value) { ++counts[value].first; });
    std::ranges::for_each(after, [&](double value) { ++counts[value].second; });
    double smaller = 0;
    double wins = 0;
    double ties = 0;
    for (const auto& [value, count] : counts) {
        wins += count.second * (smaller + count.first / 2);
        smaller += count.first;
        ties += std::pow(count.first + count.second, 3) - (count.first + count.second);
    }
    const auto pairs = static_cast<double>(before.size() * after.size());
    const auto all = static_cast<double>(before.size() + after.size());
    const double variance = pairs / 12 * (all + 1 - ties / (all * (all - 1)));
    return variance <= 1e-9 ? 1 : std::erfc((wins - pairs / 2 - 0.5) / std::sqrt(2 * variance)) / 2;
}

Comparison::Comparison(const std::vector<RecordedTask>& before, const std::vector<RecordedTask>& after) {
    const std::set<std::string> first = groups_of(before);
    const std::set<std::string> second = groups_of(after);
    Strings common;
    std::ranges::set_intersection(first, second, std::back_inserter(common));
    std::ranges::set_symmetric_difference(first, second, std::back_inserter(unmatched));
    double tests = 0;
    for (const std::string& group : common) {
        bool has_rto = false;
        for (const Measure& measure : measures) {
            FigureChange change{group, measure.name, samples_of(before, group, measure),
                                samples_of(after, group, measure)};
            const std::size_t fewest = std::min(change.before.size(), change.after.size());
            has_rto = has_rto || (change.figure == "rto_ms" && fewest > 0);
            if (has_rto && change.figure == "longest_outage_ms") {
                continue;
            }
            using enum FigureChange::Finding;
            change.finding = fewest == 0 ? unknown : fewest < fewest_samples ? too_few : same;
            // A figure that never varies cannot raise a false alarm, so it does not make the test stricter.
            tests += change.finding == same && std::max(change.before.back(), change.after.back()) >
                                                   std::min(change.before[0], change.after[0])
                         ? 1
                         : 0;
            changes.push_back(std::move(change));
        }
    }
    const double threshold = false_alarm_rate / std::max(tests, 1.0);
    for (FigureChange& change : changes) {
        if (change.finding != FigureChange::Finding::unknown) {
            decide(change, threshold);
        }
    }
}

Strings Comparison::figures_found(FigureChange::Finding finding) const {
    Strings names;
    for (const FigureChange& change : changes) {
        if (change.finding == finding) {
            names.push_back(fmt::format("{} of {}", find_named(measures, change.figure)->title, change.task));
        }
    }
    return names;
}

Verdict Comparison::verdict() const {
    using enum FigureChange::Finding;
    const bool tested = !figures_found(same).empty() || !figures_found(better).empty();
    return !figures_found(worse).empty()              ? Verdict::fail
           : tested && figures_found(suspect).empty() ? Verdict::pass
                                                      : Verdict::inconclusive;
}

std::string Comparison::headline() const {
    using enum FigureChange::Finding;
    if (verdict() == Verdict::fail) {
        return "WORSE: " + join(figures_found(worse), "; ");
    }
    if (verdict() == Verdict::pass) {
        const std::size_t untested = figures_found(too_few).size();
        return "NOT WORSE: no figure is worse beyond noise" +
               (untested == 0 ? "" : fmt::format(", but {} had too few samples", untested));
    }
    if (!figures_found(suspect).empty()) {
        return "CANNOT TELL: these look worse, and need more samples: " + join(figures_found(suspect), "; ");
    }
    return changes.empty()
               ? "CANNOT TELL: the runs have no task in common"
               : "CANNOT TELL: no figure has enough samples in both runs; run each task ten times";
}

std::string Comparison::table() const {
    std::string text;
    const std::string* task = nullptr;
    for (const FigureChange& change : changes) {
        if (task == nullptr || *task != change.task) {
            text += fmt::format("\n  {}\n", *(task = &change.task));
        }
        const Measure& measure = *find_named(measures, change.figure);
        const std::string difference =
            change.finding == FigureChange::Finding::unknown
                ? ""
                : fmt::format("{:+.2f} {}",
                              (median_of(change.after) - median_of(change.before)) * measure.scale,
                              measure.unit);
        text += fmt::format("    {:<8}{:<20}{:<20}{:<12}{}{}\n", measure.title,
                            describe_samples(change.before, measure), describe_samples(change.after, measure),
                            difference, change_words.at(static_cast<std::size_t>(change.finding)),
                            change.p ? fmt::format(" (p={:.2g})", *change.p) : "");
    }
    return unmatched.empty() ? text
                             : text + fmt::format("\n  in only one of the runs: {}\n", join(unmatched, "; "));
}

Json Comparison::json() const {
    const auto side = [](const std::vector<double>& samples) {
        return Json{{"samples", samples.size()},
                    {"median", samples.empty() ? Json() : Json(median_of(samples))}};
    };
    Json tasks = Json::object();
    for (const FigureChange& change : changes) {
        const bool known = change.finding != FigureChange::Finding::unknown;
        tasks[change.task][change.figure] = {
            {"a", side(change.before)},
            {"b", side(change.after)},
            {"change", known ? Json(median_of(change.after) - median_of(change.before)) : Json()},
            {"p", change.p ? Json(*change.p) : Json()},
            {"finding", change_words.at(static_cast<std::size_t>(change.finding))}};
    }
    return {{"format", 1},
            {"verdict", to_string(verdict())},
            {"reason", headline()},
            {"tasks", tasks},
            {"unmatched", unmatched}};
}

}  // namespace failover
