#include <fmt/core.h>

#include <failover/core/headline.hpp>
#include <failover/workload/checked_workload.hpp>

namespace failover::workload {
namespace {

void require_sense(const Judgement& judgement, const Budget& budget) {
    for (const Finding& finding : judgement.findings) {
        if (finding.kind.empty() || finding.message.empty()) {
            throw std::logic_error("a finding needs a kind and a message");
        }
        const Json lines =
            finding.witness.is_object() ? finding.witness.value("lines", Json::array()) : finding.witness;
        if (!finding.witness.is_null() && !(finding.witness.is_object() && lines.is_array() &&
                                            std::ranges::all_of(lines, &Json::is_string))) {
            throw std::logic_error("a witness must be null, or an object whose `lines` is a list of strings");
        }
    }
    const Json& figures = judgement.figures;
    if (!figures.is_object()) {
        throw std::logic_error("its figures must be an object");
    }
    for (const std::string& name : counts_in_headline(figures.value("headline", ""))) {
        if (!figures.contains(name) || !figures[name].is_number_integer()) {
            throw std::logic_error(
                fmt::format("its headline names {}, which is no count among its figures", name));
        }
    }
    if (figures.value<std::int64_t>("lost_writes", 0) > budget.lost_writes &&
        judgement.verdict() < Verdict::fail) {
        throw std::logic_error("it counts lost_writes beyond the budget, and gives no finding for them");
    }
}

}  // namespace

std::unique_ptr<Workload> make_checked(const WorkloadType& type, const Context& context,
                                       const Options& options, const std::string& prefix) {
    try {
        std::unique_ptr<Workload> workload = type.make(context, options, prefix);
        return workload ? std::move(workload) : throw std::logic_error("its maker returned null");
    } catch (const std::exception& error) {
        throw InputError(fmt::format("the workload {} cannot be made: {}", type.name, error.what()));
    }
}

Judgement judge_checked(const WorkloadType& type, Workload& workload, const Options& options,
                        const history::Faults& faults) {
    try {
        Judgement judgement = workload.judge(faults);
        require_sense(judgement, options.budget);
        return judgement;
    } catch (const std::exception& error) {
        return {{{Verdict::error, "validator-error",
                  fmt::format("the workload {} broke in judge(): {}", type.name, error.what())}}};
    }
}

}  // namespace failover::workload
