#include <sstream>

#include <fmt/core.h>
#include <pugixml.hpp>

#include <failover/hunt/hunt_report.hpp>
#include <failover/record/result.hpp>

namespace failover::hunt {
namespace {

constexpr const char* page_style = R"(
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 60rem; margin: 1rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem; border-left: .4rem solid #b58900; padding-left: .7rem }
h1.found { border-color: #dc322f } h1.clear { border-color: #2a9d4f }
section { border: 1px solid #8886; border-radius: .4rem; padding: 0 1rem; margin: 1rem 0 }
pre { white-space: pre-wrap; background: #8882; padding: .6rem } pre.command { user-select: all }
table { border-collapse: collapse; margin-bottom: 1rem }
th, td { text-align: left; padding: .15rem 1rem .15rem 0; border-bottom: 1px solid #8884; vertical-align: top }
th { overflow-wrap: normal }
)";

std::string seconds_text(double seconds) {
    return fmt::format("{:.0f} s", seconds);
}

std::string headline_of(const HuntRecord& record) {
    const std::string effort = fmt::format("{} of {} in {}", counted(record.judged_tasks(), "task"),
                                           counted(record.trials, "trial"), seconds_text(record.seconds));
    const std::string remark = record.ending == "running"       ? " (so far)"
                               : record.ending == "interrupted" ? " (interrupted)"
                                                                : "";
    if (record.findings() > 0) {
        return fmt::format("FOUND: {} in {}{}", counted(record.findings(), "distinct failure"), effort,
                           remark);
    }
    if (const Strings doubts = record.doubts(); !doubts.empty()) {
        return fmt::format("INCONCLUSIVE: {}{}", join(doubts, "; "), remark);
    }
    return fmt::format("NOTHING {}: {}{}", record.finds.empty() ? "FOUND" : "CONFIRMED", effort, remark);
}

std::string standing_of(const Find& find) {
    const std::string proof =
        find.confirmed  ? "confirmed on a fresh lab"
        : find.counts() ? "not yet seen on a second lab; its history is the evidence"
        : find.retried  ? "NOT CONFIRMED: it did not show on a fresh lab, and a busy machine can cause it"
                        : "NOT CONFIRMED: no second lab has judged it; replay it, or hunt for longer";
    return fmt::format("first seen after {}, under the {} load{}; seen {}; {}", seconds_text(find.seconds),
                       find.load, find.workload.empty() ? "" : " of " + find.workload,
                       counted(find.times_seen, "time"), proof);
}

std::string replay_of(const Find& find) {
    const bool is_reliable = find.shrunk && !find.only_passed;
    return ReplayCommand(program_invocation_name, is_reliable ? *find.shrunk : find.run, true).start();
}

pugi::xml_node add(pugi::xml_node parent, const char* name, const std::string& text = {}) {
    pugi::xml_node node = parent.append_child(name);
    node.text() = printable(text).c_str();
    return node;
}

void add_table(pugi::xml_node parent, const std::string& title, const Strings& heads,
               const std::vector<Strings>& rows) {
    if (rows.empty()) {
        return;
    }
    add(parent, "h3", title);
    const pugi::xml_node table = add(parent, "table");
    const auto add_row = [&](const char* cell, const Strings& texts) {
        const pugi::xml_node row = add(table, "tr");
        for (const std::string& text : texts) {
            add(row, cell, text);
        }
    };
    add_row("th", heads);
    for (const Strings& row : rows) {
        add_row("td", row);
    }
}

template <typename Map>
std::vector<Strings> rows_of(const Map& map) {
    std::vector<Strings> rows;
    rows.reserve(map.size());
    for (const auto& [name, value] : map) {
        rows.push_back({name, fmt::format("{}", value)});
    }
    return rows;
}

// What was left out, and what never had its turn.
std::map<std::string, std::string> untried_in(const HuntRecord& record) {
    std::map<std::string, std::string> untried = record.left_out;
    if (const Strings types = record.unjudged_faults(); !types.empty()) {
        untried[join(types)] = "no task in which such a fault struck was judged";
    }
    return untried;
}

std::string explained(const HuntRecord& record, const std::string& cause) {
    return record.explanations.contains(cause)
               ? fmt::format("{}, as in: {}", cause, record.explanations.at(cause))
               : cause;
}

void add_find(pugi::xml_node body, const Find& find, const fs::path& dir) {
    const pugi::xml_node section = add(body, "section");
    add(section, "h3", fmt::format("{}: {}", find.kind, find.message));
    add(section, "p", "It was " + standing_of(find) + '.');
    const pugi::xml_node links = add(section, "ul");
    const auto link = [&](const std::string& text, const fs::path& run) {
        add(add(links, "li"), "a", text).append_attribute("href") =
            (run.lexically_relative(dir) / "report.html").c_str();
    };
    link("The report of the trial that found it", find.run);
    if (find.shrunk) {
        link(fmt::format("The report of the smallest schedule, which failed {} times", find.rate),
             *find.shrunk);
        add(section, "pre", join(find.schedule, "\n"));
    }
    pugi::xml_node command = add(section, "pre", replay_of(find));
    command.append_attribute("class") = "command";
    command.append_attribute("tabindex") = "0";
}

void add_tried(pugi::xml_node body, const HuntRecord& record) {
    add(body, "h2", "What was tried");
    add_table(body, "Verdicts", {"Verdict", "Tasks"}, rows_of(record.verdicts));
    for (const auto& [what, counts] : record.tried) {
        add_table(body, "By " + what.substr(0, what.size() - 1), {"Name", "Tasks judged"}, rows_of(counts));
    }
    std::vector<Strings> points;
    points.reserve(record.crash_points.size());
    for (const CrashPoint& point : record.crash_points) {
        points.push_back(
            {point.phase, point.call, point.file, std::to_string(point.count), std::to_string(point.fired)});
    }
    std::ranges::sort(points);
    add_table(body, "Crash points", {"Phase", "Call", "File", "Calls", "Crashes"}, points);
    add_table(body, "Not tried", {"What", "Why"}, rows_of(untried_in(record)));
    std::vector<Strings> troubles = rows_of(record.troubles);
    for (Strings& row : troubles) {
        row.front() = explained(record, row.front());
    }
    add_table(body, "Without a verdict", {"Cause", "Times"}, troubles);
}

}  // namespace

std::string hunt_summary(const HuntRecord& record, const fs::path& dir) {
    std::string text = headline_of(record) + '\n';
    for (const Find& find : record.finds) {
        text += fmt::format("  {}: {}\n    {}\n", find.kind, find.message, standing_of(find));
        for (const std::string& action : find.schedule) {
            text += fmt::format("      {}\n", action);
        }
        text += find.shrunk ? fmt::format("    that failed {} times\n", find.rate) : "";
        text += fmt::format("    replay  {}\n", replay_of(find));
    }
    const auto crashed =
        std::ranges::count_if(record.crash_points, [](const CrashPoint& point) { return point.fired > 0; });
    if (!record.crash_points.empty()) {
        text += fmt::format("  crashed at {} of {}\n", crashed,
                            counted(std::ssize(record.crash_points), "crash point"));
    }
    for (const auto& [what, why] : untried_in(record)) {
        text += fmt::format("  not tried: {}: {}\n", what, why);
    }
    for (const auto& [cause, times] : record.troubles) {
        text += fmt::format("  no verdict, {}: {}\n", counted(times, "time"), explained(record, cause));
    }
    const std::string missing = record.missing_shards();
    text += missing.empty() ? "" : fmt::format("  {}\n", missing);
    return printable(
        fmt::format("{}  seed  {}\n  page  {}\n", text, record.seed, (dir / page_name).string()));
}

std::string hunt_page(const HuntRecord& record, const fs::path& dir) {
    pugi::xml_document document;
    pugi::xml_node html = document.append_child("html");
    html.append_attribute("lang") = "en";
    const pugi::xml_node head = add(html, "head");
    add(head, "title", "failover hunt: " + headline_of(record));
    add(head, "style", page_style);
    const pugi::xml_node body = add(html, "body");
    add(body, "h1", headline_of(record)).append_attribute("class") =
        record.findings() > 0                                                              ? "found"
        : record.exit_status() == 0 && record.finds.empty() && record.ending == "finished" ? "clear"
                                                                                           : "open";
    Strings facts{record.file, record.system, fmt::format("seed {}", record.seed), record.missing_shards()};
    for (const auto& [name, value] : record.labels) {
        facts.push_back(fmt::format("{}={}", name, value));
    }
    std::erase(facts, "");
    add(body, "p", join(facts, " · "));
    for (const Find& find : record.finds) {
        add_find(body, find, dir);
    }
    add_tried(body, record);
    std::ostringstream text;
    text << "<!doctype html><meta charset=utf-8><meta name=viewport content='width=device-width'>\n";
    document.save(text, "",
                  pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
    return text.str();
}

}  // namespace failover::hunt
