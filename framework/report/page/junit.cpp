#include <fmt/chrono.h>

#include <failover/base/xml.hpp>
#include <failover/report/page/junit.hpp>

namespace failover {
namespace {

// XML has no way to write control characters, U+FFFE, U+FFFF or bytes that are not UTF-8.
std::string xml_safe(const std::string& text) {
    std::string safe = printable(Json::parse(to_text(text)).get<std::string>());
    for (const std::string_view illegal : {"\uFFFE", "\uFFFF"}) {
        for (std::size_t at = 0; (at = safe.find(illegal, at)) != std::string::npos;) {
            safe.replace(at, illegal.size(), "\uFFFD");
        }
    }
    return safe;
}

std::string seconds_between(std::int64_t from, std::int64_t to) {
    return fmt::format("{:.3f}", static_cast<double>(to - from) / 1000);
}

// The text repeats the message, because GitLab shows only the text.
Element outcome(const char* name, const std::string& kind, const std::string& message, Strings lines) {
    lines.insert(lines.begin(), message);
    return {name, {{"type", xml_safe(kind)}, {"message", xml_safe(message)}}, xml_safe(join(lines, "\n"))};
}

Element campaign_case(const RunResult& result, const std::string& suite, const ReplayCommand& replay) {
    Element test{"testcase", {{"classname", suite}, {"name", "campaign"}, {"time", "0"}}};
    if (result.verdict != Verdict::pass) {
        Strings lines = witness_lines(result.witness);
        if (result.failed_task) {
            lines.push_back("replay: " + replay.of_failure(result));
        }
        const std::string kind = result.kind.value_or(std::string(to_string(result.verdict)));
        test.children.push_back(
            outcome(result.verdict == Verdict::fail ? "failure" : "error", kind, result.reason, lines));
    } else if (result.interrupted) {
        test.children.push_back(outcome("error", "interrupted", "the run was interrupted", {}));
    }
    return test;
}

Element task_case(const Json& row, const std::string& suite, const ReplayCommand& replay) {
    Element test{
        "testcase",
        {{"classname", suite},
         {"name", xml_safe(fmt::format("task {}: {}", to_text(row.at("number")), row.value("name", "")))},
         {"time", seconds_between(row.at("began"), row.at("ended"))}}};
    const Json& verdict = row.at("verdict");
    if (verdict == "inconclusive") {
        // A few of these do not fail a campaign, so they must not fail its job either.
        test.children.push_back({"skipped", {{"message", xml_safe(row.value("message", ""))}}});
    } else if (verdict != "pass") {
        const auto from = row.contains("replay_from") ? std::optional(row["replay_from"].get<std::int64_t>())
                                                      : std::nullopt;
        test.children.push_back(
            outcome(verdict == "fail" ? "failure" : "error", row.value("kind", ""), row.value("message", ""),
                    {row.value("faults", ""), "replay: " + replay.of_task(row.at("task"), from)}));
    }
    return test;
}

}  // namespace

std::string junit_xml(const Json& data, const RunResult& result, const ReplayCommand& replay) {
    const Json& run = data.at("run");
    const std::string system = run.value("system", "");
    const std::string name = system.empty() ? "failover" : "failover." + xml_safe(system);
    const std::int64_t began = run.value("time", data.at("latest"));
    Element suite{"testsuite",
                  {{"name", name},
                   {"timestamp", fmt::format("{:%FT%T}", fmt::gmtime(began / 1000))},
                   {"time", seconds_between(began, data.at("latest"))}}};
    suite.children.push_back(campaign_case(result, name, replay));
    for (const Json& row : data.at("rows")) {
        suite.children.push_back(task_case(row, name, replay));
    }
    const auto count = [&](std::string_view child) {
        return std::to_string(std::ranges::count_if(suite.children, [&](const Element& test) {
            return find_named(test.children, child) != nullptr;
        }));
    };
    suite.attributes.insert({{"tests", std::to_string(suite.children.size())},
                             {"failures", count("failure")},
                             {"errors", count("error")},
                             {"skipped", count("skipped")}});
    return to_xml({.name = "testsuites", .children = {std::move(suite)}});
}

}  // namespace failover
