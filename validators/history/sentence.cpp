#include <fmt/core.h>

#include <failover/base/text.hpp>
#include <failover/history/sentence.hpp>

namespace failover::history {
namespace {

std::string doer(const Call& call) {
    if (call.final) {
        return "in the end, a client of the converged cluster";
    }
    return "client " + brief(call.process) + (call.node.empty() ? "" : " on " + call.node);
}

std::string moment(const Call& call) {
    const auto seconds = [](Time time) { return std::chrono::duration<double>(time).count(); };
    std::string text;
    if (call.began) {
        text = call.ended ? fmt::format("{:.3f}-{:.3f} s, ", seconds(*call.began), seconds(*call.ended))
                          : fmt::format("from {:.3f} s, ", seconds(*call.began));
    }
    return text + (call.completed == never ? fmt::format("line {}", call.invoked)
                                           : fmt::format("lines {}-{}", call.invoked, call.completed));
}

std::string circumstances(const Call& call, const Faults& faults) {
    if (!call.began || faults.empty()) {
        return "";
    }
    Strings in_force;
    for (const Fault& fault : faults) {
        if (fault.span.from <= call.ended.value_or(*call.began) && *call.began <= fault.span.to) {
            in_force.push_back(fault.description);
        }
    }
    return in_force.empty() ? ", with no fault in force" : ", while " + join(in_force, " and ");
}

}  // namespace

std::string brief(const Json& value) {
    constexpr std::size_t longest = 120;
    const std::string text = value.dump(-1, ' ', true, Json::error_handler_t::replace);
    return text.size() <= longest
               ? text
               : text.substr(0, longest / 2) + " ... " + text.substr(text.size() - longest / 2);
}

std::string_view outcome_remark(Completion completion) {
    constexpr std::array<std::string_view, 3> remarks{", acknowledged", ", refused", ", outcome unknown"};
    return remarks.at(static_cast<std::size_t>(completion));
}

std::string sentence(const Call& call, std::string_view deed, const Faults& faults) {
    return printable(
        fmt::format("{} {} ({}){}", doer(call), deed, moment(call), circumstances(call, faults)));
}

}  // namespace failover::history
