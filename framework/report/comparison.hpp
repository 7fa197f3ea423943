// Whether one run's figures are worse than another's beyond noise. docs/comparing.md states the test. Pure
// functions and plain values.
#pragma once

#include <failover/record/journal.hpp>

namespace failover {

// One figure of one group of tasks, in both runs.
struct FigureChange {
    enum class Finding { unknown, too_few, suspect, same, better, worse };

    std::string task;
    std::string figure;          // "rto_ms"
    std::vector<double> before;  // in order of size
    std::vector<double> after;
    std::optional<double> p;  // of a change this large in its direction by chance
    Finding finding = Finding::unknown;
};

struct Comparison {
    // Only the groups of tasks that both runs have are compared.
    Comparison(const std::vector<RecordedTask>& before, const std::vector<RecordedTask>& after);

    // `fail` if any figure is worse, and `inconclusive` if none could be tested or an untested one looks
    // worse.
    Verdict verdict() const;
    std::string headline() const;
    std::string table() const;
    Json json() const;
    // Each as "RTO of kill (leader)".
    Strings figures_found(FigureChange::Finding finding) const;

    std::vector<FigureChange> changes;
    Strings unmatched;  // the groups that only one run has
};

// The one-sided p of the Mann-Whitney test that `after` tends to be greater.
double chance_of_being_greater(const std::vector<double>& before, const std::vector<double>& after);

}  // namespace failover
