#include <fmt/core.h>

#include <failover/workload/values.hpp>
#include <failover/workload/workload.hpp>

namespace failover::workload {

Finding finding_of(const history::Violation& violation, std::string message, const history::Faults& faults) {
    return {.kind = std::string(to_string(violation.kind)),
            .message = std::move(message),
            .witness = violation.report(faults)};
}

Judgement judge_tally(const history::Tally& tally, const Options& options, const history::Faults& faults) {
    Judgement judgement;
    const auto allow = [&](const history::Count& found, std::int64_t budget, std::string message) {
        if (found.count > budget) {
            message += budget > 0 ? fmt::format(" (budget {})", budget) : "";
            judgement.findings.push_back(finding_of(*found.plainest, std::move(message), faults));
        }
    };
    const Duration rpo = tally.lost_span ? std::chrono::round<Duration>(tally.lost_span->length()) : 0ms;
    const std::optional<Duration>& allowed = options.budget.rpo;
    const bool within_rpo = allowed > 0ms && rpo <= allowed;
    const std::string beyond =
        allowed && !within_rpo
            ? fmt::format(", an RPO of {} (budget {})", format_seconds(rpo), format_duration(*allowed))
            : "";
    allow(tally.lost, beyond.empty() ? options.budget.lost_writes : 0,
          fmt::format("{} of {} lost{}", tally.lost.count, counted(tally.acknowledged, "acknowledged write"),
                      beyond));
    // A delete that is undone is a lost write too.
    if (!within_rpo) {
        allow(tally.returned, 0, counted(tally.returned.count, "deleted value") + " came back" + beyond);
    }
    if (const auto& example = tally.unwritten.plainest) {
        const std::string damage = describe_damage(example->witness.back(), example->witness);
        allow(tally.unwritten, 0,
              counted(tally.unwritten.count, "key") + " showed a value that was never written" +
                  (damage.empty() ? "" : " (" + damage + ")"));
    }
    if (options.judge_stale_reads) {
        allow(tally.stale, options.budget.stale_reads, counted(tally.stale.count, "stale read"));
    }
    if (options.strict && judgement.findings.empty()) {
        allow(tally.inconsistent, 0, counted(tally.inconsistent.count, "read") + " broke linearizability");
    }
    judgement.figures = {
        {"acknowledged_writes", tally.acknowledged},
        {"lost_writes", tally.lost.count},
        {"stale_reads", tally.stale.count},
        {"returned_deletes", tally.returned.count},
        {"unknown_writes", {{"present", tally.unknown_present}, {"absent", tally.unknown_absent}}},
    };
    if (tally.lost_span) {
        judgement.figures["lost_span_ms"] = rpo.count();
    }
    return judgement;
}

}  // namespace failover::workload
