#include <fmt/core.h>

#include <failover/base/text.hpp>
#include <failover/base/time.hpp>
#include <failover/load/run/summary.hpp>

namespace failover::load {
namespace {

constexpr std::size_t faults_shown = 8;

std::int64_t count_in(const Json& figures, const char* key) {
    return figures.at(key).get<std::int64_t>();
}

std::string table_row(std::string_view label, const Json& figures) {
    const auto latency = [&](const char* key) {
        return count_in(figures, "requests") == 0
                   ? "-"
                   : fmt::format("{:.2f}", figures.at("latency_ms").at(key).get<double>());
    };
    return fmt::format("  {:<16} {:>10} {:>8} {:>10.1f} {:>9} {:>9} {:>9}\n", printable(label),
                       count_in(figures, "requests"), count_in(figures, "errors"),
                       figures.at("throughput").get<double>(), latency("p50"), latency("p99"),
                       latency("max"));
}

std::string table(const Json& figures) {
    std::string text = fmt::format("  {:<16} {:>10} {:>8} {:>10} {:>9} {:>9} {:>9}\n", "load", "requests",
                                   "errors", "ok/s", "p50 ms", "p99 ms", "max ms");
    for (const auto& [name, sampler] : figures.at("samplers").items()) {
        text += table_row(name, sampler);
    }
    if (figures.at("samplers").size() > 1) {
        text += table_row("(all)", figures);
    }
    const Json& faults = figures.at("faults");
    for (std::size_t index = faults.size() - std::min(faults.size(), faults_shown); index < faults.size();
         ++index) {
        text += fmt::format("  {}\n", printable(faults[index].at("description").get<std::string>()));
        for (const char* const phase : {"before", "during", "after"}) {
            text += table_row(std::string("  ") + phase, faults[index].at(phase));
        }
    }
    return text;
}

// Each is like "p99: 4.1 ms, in the worst task 12.0 ms (limit 500.0 ms)".
Strings threshold_lines(const Json& thresholds) {
    Strings lines;
    for (const auto& [key, figure] : thresholds.items()) {
        const std::string& name = key;
        const auto shown = [&](double value) {
            return name == "p99_ms" ? fmt::format("{:.1f} ms", value)
                   : name == "tps"  ? fmt::format("{:.1f}/s", value)
                                    : fmt::format("{:.2f}%", 100 * value);
        };
        lines.push_back(fmt::format(
            "{}: {}{} (limit {})",
            name == "p99_ms" ? "p99"
            : name == "tps"  ? "throughput"
                             : "error ratio",
            shown(figure.at("run")),
            figure.at("worst").is_null() ? "" : ", in the worst task " + shown(figure.at("worst")),
            shown(figure.at("limit"))));
    }
    return lines;
}

}  // namespace

std::string summarize(const Json& figures) {
    std::string text = table(figures);
    const auto add_line = [&](const std::string& line) { text += "  " + printable(line) + "\n"; };
    std::ranges::for_each(threshold_lines(figures.value("thresholds", Json::object())), add_line);
    add_line(fmt::format("longest outage: {}, from {} into the load",
                         format_seconds(Duration(count_in(figures, "longest_outage_ms"))),
                         format_seconds(Duration(count_in(figures, "longest_outage_at_ms")))));
    if (count_in(figures, "errors") > 0) {
        Strings kinds;
        for (const auto& [kind, count] : figures.at("errors_by_kind").items()) {
            kinds.push_back(fmt::format("{} {}", count.get<std::int64_t>(), kind));
        }
        add_line(fmt::format("errors: {}; the first: {}", join(kinds),
                             figures.at("first_error").get<std::string>()));
    }
    if (const std::int64_t extra = count_in(figures, "extra_bytes"); extra > 0) {
        add_line(counted(extra, "byte") + " came after the end of a reply; is the framing right?");
    }
    if (const std::int64_t dropped = count_in(figures, "jtl_dropped"); dropped > 0) {
        add_line("the sample log lacks " + counted(dropped, "request"));
    }
    for (const Json& limit : figures.at("generator").at("limits")) {
        add_line("the generator was a limit: " + limit.get<std::string>());
    }
    for (const Json& problem : figures.at("generator").at("problems")) {
        add_line(problem);
    }
    return text;
}

}  // namespace failover::load
