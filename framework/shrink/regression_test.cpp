#include <sstream>

#include <pugixml.hpp>

#include <failover/base/config.hpp>
#include <failover/core/target.hpp>
#include <failover/shrink/regression_test.hpp>

namespace failover::shrink {
namespace {

// The keys that say which tasks run and when, and who hears of it.
bool belongs_to_campaign(std::string_view key) {
    static const Strings keys{"policy",           "rounds",         "duration",      "deadline",
                              "on.failure",       "task.actions",   "action.jitter", "action.provider",
                              "action.file.name", "action.duration"};
    static const Strings families{"action.weight.", "replay.", "alert.", "http."};
    return contains(keys, key) ||
           std::ranges::any_of(families, [&](const std::string& family) { return key.starts_with(family); });
}

void append_action(pugi::xml_node task, const PlannedAction& action, Duration usual_timeout, bool alone) {
    pugi::xml_node element = task.append_child("action");
    const auto add = [&](const std::string& name, const std::string& value) {
        if (!value.empty()) {
            element.append_attribute(name.c_str()) = value.c_str();
        }
    };
    add("id", action.id);
    add("type", action.type);
    add("service", action.service);
    add("target", action.target);
    add("was", alone && Target::parse(action.target).is_leader() ? "" : join(action.recorded_nodes, ","));
    add("after", action.after);
    add("at", action.at > 0ms ? format_duration(action.at) : "");
    add("duration", action.duration ? format_duration(*action.duration) : "");
    add("until", action.until);
    add("timeout", action.timeout && action.timeout != usual_timeout ? format_duration(*action.timeout) : "");
    add("idle", action.idle == IfIdle::inconclusive ? "" : "allow");
    for (const auto& [name, value] : action.params) {
        add(name, value);
    }
}

}  // namespace

std::string regression_test(const std::string& saved, const Schedule& schedule, Duration usual_timeout,
                            const std::string& comment) {
    pugi::xml_document document;
    document.load_string(saved.c_str());
    pugi::xml_node root = document.document_element();
    for (const pugi::xml_node child : std::vector<pugi::xml_node>(root.begin(), root.end())) {
        const std::string_view name = child.name();
        const std::string key = child.attribute("name").value();
        const bool used = saved.find("${" + key + "}") != std::string::npos;
        const bool unset = *child.attribute("value").value() == '\0' && !key.starts_with("var.");
        if (name == "task" || name == "action" ||
            (name == "property" && (belongs_to_campaign(key) || unset) && !used)) {
            root.remove_child(child);
        }
    }
    for (const auto& [key, value] :
         {std::pair<const char*, std::string>{"action.provider", "FileActionProvider"},
          {"policy", "OneByOneActionPolicy"},
          {"rounds", std::to_string(schedule.size())}}) {
        pugi::xml_node property = root.append_child("property");
        property.append_attribute("name") = key;
        property.append_attribute("value") = value.c_str();
    }
    for (const Round& round : schedule) {
        pugi::xml_node task = root.append_child("task");
        task.append_attribute("name") = escape_expansion(round.name).c_str();
        for (const Step& step : round.steps) {
            append_action(task, step.plan, usual_timeout, round.steps.size() == 1);
        }
    }
    document.insert_child_before(pugi::node_comment, root).set_value((" " + comment + " ").c_str());
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

}  // namespace failover::shrink
