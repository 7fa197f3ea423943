#include <algorithm>
#include <array>

#include <failover/base/error.hpp>
#include <failover/core/verdict.hpp>

namespace failover {
namespace {

constexpr std::array verdict_names{"pass", "inconclusive", "fail", "error"};

}  // namespace

std::string_view to_string(Verdict verdict) {
    return verdict_names.at(static_cast<std::size_t>(verdict));
}

Verdict verdict_named(const std::string& name) {
    const auto* const found = std::find(verdict_names.begin(), verdict_names.end(), name);
    if (found == verdict_names.end()) {
        throw InputError("'" + name + "' is not a verdict");
    }
    return static_cast<Verdict>(found - verdict_names.begin());
}

int exit_status(Verdict verdict) {
    constexpr std::array statuses{0, 2, 1, 4};
    return statuses.at(static_cast<std::size_t>(verdict));
}

const Finding* Judgement::worst() const {
    const auto found = std::ranges::max_element(findings, {}, &Finding::verdict);
    return found == findings.end() ? nullptr : &*found;
}

Verdict Judgement::verdict() const {
    return findings.empty() ? Verdict::pass : worst()->verdict;
}

void Judgement::add(const Judgement& other) {
    findings.insert(findings.end(), other.findings.begin(), other.findings.end());
    for (const auto& [name, value] : other.figures.items()) {
        figures.emplace(name, value);
    }
}

void to_json(Json& json, const Finding& finding) {
    json = {{"verdict", to_string(finding.verdict)},
            {"kind", finding.kind},
            {"message", finding.message},
            {"witness", finding.witness}};
}

}  // namespace failover
