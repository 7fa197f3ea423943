#include <fmt/core.h>

#include <failover/core/task.hpp>

namespace failover {
namespace {

// More than any delay with its jitter, and inside the range of the clock's 64-bit nanoseconds.
constexpr Duration longest_recorded_wait = 36500 * 24h;

std::int64_t bounded_field(const Json& json, const char* name, std::int64_t most) {
    const double value = json.value(name, 0.0);
    if (value < 0 || value > static_cast<double>(most)) {
        throw Json::out_of_range::create(406, fmt::format("{} must be from 0 to {}", name, most), &json);
    }
    return static_cast<std::int64_t>(value);
}

std::optional<Duration> optional_duration(const Json& json, const char* name) {
    if (!json.contains(name)) {
        return std::nullopt;
    }
    return Duration(bounded_field(json, name, longest_recorded_wait.count()));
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
    if (action.idle != IfIdle::inconclusive) {
        json["idle"] = action.idle == IfIdle::allow ? "allow" : "drop";
    }
}

void from_json(const Json& json, PlannedAction& action) {
    const std::string idle = json.value("idle", "");
    action = {
        .id = json.at("id"),
        .type = json.at("type"),
        .service = json.value("service", ""),
        .target = json.at("target"),
        .recorded_nodes = json.value("recorded_nodes", Strings()),
        .seed = static_cast<std::uint32_t>(bounded_field(json, "seed", UINT32_MAX)),
        .after = json.value("after", ""),
        .at = optional_duration(json, "at_ms").value_or(0ms),
        .duration = optional_duration(json, "duration_ms"),
        .until = json.value("until", ""),
        .timeout = optional_duration(json, "timeout_ms"),
        .params = json.value("params", std::map<std::string, std::string>()),
        .idle = idle == "allow"  ? IfIdle::allow
                : idle == "drop" ? IfIdle::drop
                                 : IfIdle::inconclusive,
    };
}

}  // namespace failover
