#include <failover/core/task.hpp>

namespace failover {
namespace {

std::optional<Duration> optional_duration(const Json& json, const char* name) {
    return json.contains(name) ? std::optional(Duration(json[name].get<std::int64_t>())) : std::nullopt;
}

}  // namespace

Trigger Trigger::parse(std::string_view text) {
    constexpr std::string_view suffix = ".end";
    const bool end = text.ends_with(suffix);
    return {std::string(text.substr(0, text.size() - (end ? suffix.size() : 0))), end};
}

void to_json(Json& json, const PlannedAction& action) {
    json = {{"id", action.id},         {"type", action.type}, {"service", action.service},
            {"target", action.target}, {"seed", action.seed}, {"at_ms", action.at.count()},
            {"params", action.params}};
    if (!action.recorded_nodes.empty()) {
        json["recorded_nodes"] = action.recorded_nodes;
    }
    if (!action.after.empty()) {
        json["after"] = action.after;
    }
    if (!action.until.empty()) {
        json["until"] = action.until;
    }
    if (action.duration) {
        json["duration_ms"] = action.duration->count();
    }
    if (action.timeout) {
        json["timeout_ms"] = action.timeout->count();
    }
}

void from_json(const Json& json, PlannedAction& action) {
    action = {
        .id = json.at("id"),
        .type = json.at("type"),
        .service = json.value("service", ""),
        .target = json.at("target"),
        .recorded_nodes = json.value("recorded_nodes", Strings()),
        .seed = json.value("seed", 0U),
        .after = json.value("after", ""),
        .at = optional_duration(json, "at_ms").value_or(0ms),
        .duration = optional_duration(json, "duration_ms"),
        .until = json.value("until", ""),
        .timeout = optional_duration(json, "timeout_ms"),
        .params = json.value("params", std::map<std::string, std::string>()),
    };
}

}  // namespace failover
