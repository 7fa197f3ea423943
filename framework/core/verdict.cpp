#include <algorithm>
#include <array>

#include <failover/core/verdict.hpp>

namespace failover {

std::string_view to_string(Verdict verdict) {
    constexpr std::array names{"pass", "inconclusive", "fail", "error"};
    return names.at(static_cast<std::size_t>(verdict));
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
