#include <fmt/core.h>

#include <failover/base/time.hpp>
#include <failover/core/cluster_checker.hpp>
#include <failover/core/task.hpp>
#include <failover/report/narration.hpp>

namespace failover {
namespace {

std::string text_at(const Json& event, const char* name) {
    return event.value(name, "");
}

std::string narrate_start(const Json& event) {
    Strings services;
    for (const Json& service : event.at("services")) {
        services.push_back(fmt::format("{} on {}", text_at(service, "name"),
                                       counted(std::ssize(service.at("nodes")), "node")));
    }
    return fmt::format("{} {}, seed {}", event.at("lab") ? "starting a lab with" : "reaching",
                       join(services, " and "), to_text(event.at("seed")));
}

std::string narrate_task(const Json& event) {
    const auto rounds = event.at("rounds").get<std::int64_t>();
    return fmt::format("task {}{} ({}): {}", to_text(event.at("round")),
                       rounds > 0 ? fmt::format(" of {}", rounds) : "", to_text(event.at("task")),
                       text_at(event, "name"));
}

std::string narrate_verdict(const Json& event) {
    Strings parts;
    for (const Json& finding : event.at("findings")) {
        parts.push_back(text_at(finding, "message"));
    }
    const Json& figures = event.at("figures");
    if (parts.empty() && figures.contains("acknowledged_writes")) {
        parts.push_back(fmt::format("{} of {} acknowledged writes lost", figures.value("lost_writes", 0),
                                    figures.value("acknowledged_writes", 0)));
    } else if (parts.empty() && figures.contains("numbers")) {
        parts.push_back(counted(figures["numbers"], "number") + " in order");
    }
    if (figures.contains("longest_outage_ms")) {
        parts.push_back("longest outage " + format_seconds(Duration(figures["longest_outage_ms"])));
    }
    return text_at(event, "verdict") + (parts.empty() ? "" : ": " + join(parts, "; "));
}

}  // namespace

Strings describe_members(const Json& event) {
    std::map<std::string, Strings> by_service;
    for (const Member& member : event.at("members").get<Members>()) {
        const std::string state = !member.up ? "down" : member.roles.empty() ? "up" : member.roles.front();
        by_service[member.service].push_back(member.node + " " + state);
    }
    Strings lines;
    for (const auto& [service, states] : by_service) {
        lines.push_back(fmt::format("{}: {}", service, join(states)));
    }
    return lines;
}

std::string describe_plan(const Json& action) {
    const PlannedAction plan = action;
    std::string text = fmt::format("{}: {}{} on {}", plan.id, plan.type,
                                   plan.service.empty() ? "" : " of " + plan.service, plan.target);
    if (plan.at > 0ms || !plan.after.empty()) {
        text += fmt::format(", {} after {}", format_duration(plan.at),
                            plan.after.empty() ? "the start" : plan.after);
    }
    if (plan.duration || !plan.until.empty()) {
        text += plan.duration ? ", for " + format_duration(*plan.duration) : ", until " + plan.until;
    }
    for (const auto& [name, value] : plan.params) {
        text += fmt::format(", {}={}", name, value);
    }
    return text;
}

std::string narrate(const Json& event) {
    using Narrator = std::string (*)(const Json&);
    static const std::map<std::string, Narrator> narrators{
        {"run_started", narrate_start},
        {"task_planned", narrate_task},
        {"task_finished", narrate_verdict},
        {"note", [](const Json& note) { return text_at(note, "message"); }},
        {"paused", [](const Json& pause) { return text_at(pause, "message"); }},
        {"members", [](const Json& members) { return join(describe_members(members), "; "); }},
        {"waiting", [](const Json& wait) { return "waiting: " + text_at(wait, "problem"); }},
        {"fault_began", [](const Json& fault) { return text_at(fault, "description"); }},
        {"fault_applied",
         [](const Json& fault) {
             return fault.at("proven") ? "" : "not proven: " + text_at(fault, "description");
         }},
        {"fault_ended",
         [](const Json& fault) {
             return fmt::format("{} {} on {}", fault.at("healed") ? "healed" : "COULD NOT HEAL",
                                text_at(fault, "type"), join(fault.at("nodes")));
         }},
        {"recovered",
         [](const Json& recovery) {
             return "converged after " + format_seconds(Duration(recovery.at("converge_ms")));
         }},
    };
    const auto narrator = narrators.find(event.at("event"));
    return narrator == narrators.end() ? "" : narrator->second(event);
}

}  // namespace failover
