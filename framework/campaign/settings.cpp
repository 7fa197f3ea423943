#include <failover/campaign/settings.hpp>

namespace failover {
namespace {

Declarations component_keys() {
    return {
        {"system", SettingType::name, "",
         "The system under test. It sets the defaults of the next four keys."},
        {"action.provider", SettingType::list, "", "What offers the actions."},
        {"data.validator", SettingType::name, "", "What reads, writes and judges during each task."},
        {"cluster.checker", SettingType::name, "", "What tells roles and health."},
        {"external.tool", SettingType::list, "", "What runs beside the whole campaign."},
        {"policy", SettingType::name, "RandomActionPolicy", "What chooses each task among the offers."},
    };
}

Declarations pace_keys() {
    const auto deadline = [](const char* name, const char* fallback, const char* help) {
        return Setting{name, SettingType::duration, fallback, help, {}, 1};
    };
    return {
        {"seed", SettingType::integer, "", "One seed gives the same plans. By default a new one is drawn."},
        {"rounds", SettingType::integer, "0", "How many tasks to run; 0 is no limit."},
        {"duration", SettingType::duration, "0",
         "When to heal what is in force, judge it and end; 0 is no limit."},
        {"schedule.hours", SettingType::text, "",
         "When faults may be in force, as in `Mon-Fri 09:00-17:00 Europe/Berlin`. By default, always."},
        {"on.failure", SettingType::choice, "stop", "What follows a failed task.", {"stop", "continue"}},
        {"task.period", SettingType::duration, "1s", "The time between one task's end and the next one."},
        {"task.period.last", SettingType::boolean, "false",
         "Whether the whole task.period passes before the health check after the last task. Otherwise that "
         "check comes at most a second after that task converged."},
        {"action.weight.*", SettingType::number, "1",
         "Multiplies the weight of offers with this action type; 0 leaves the type out."},
        {"action.duration", SettingType::duration, "5s", "How long a fault lasts, unless it says otherwise."},
        {"action.jitter", SettingType::duration, "0", "The longest random delay before an action starts."},
        {"action.lease",
         SettingType::duration,
         "10s",
         "How long a fault outlives a controller that has stopped renewing it.",
         {},
         3000,
         600'000},
        deadline("action.timeout", "30s",
                 "The deadline for finding a target, for injecting and for healing."),
        deadline("recovery.timeout", "2m", "How long the cluster may take to converge after healing."),
        {"recovery.uptime", SettingType::duration, "750ms",
         "How long each service must have stayed up before the cluster counts as recovered."},
        deadline("start.timeout", "1m",
                 "How long a lab's service, and then the cluster, may take to come up."),
    };
}

Declarations safety_keys() {
    return {
        {"safety.allow", SettingType::list, "", "The destructive action types allowed. A lab allows all."},
        {"safety.max.nodes",
         SettingType::integer,
         "",
         "How many nodes may be faulted at once. By default, a minority of each service; in a lab, all.",
         {},
         1},
    };
}

template <typename Entry>
const Entry* look_up(const Catalog<Entry>& catalog, const Settings& settings, std::string_view key,
                     const std::string& name) {
    try {
        return &catalog.at(name);
    } catch (const InputError& error) {
        settings.reject(key, error.what());
    }
}

// What `key` names; or else the system's own component of this kind, if it has one; or else `fallback`.
template <typename Entry>
std::vector<const Entry*> choose(const Catalog<Entry>& catalog, const Settings& settings,
                                 std::string_view key, const std::string& systems_own,
                                 const std::string& fallback) {
    Strings names = settings.list(key);
    if (names.empty()) {
        names = {find_named(catalog.all(), systems_own) != nullptr ? systems_own : fallback};
    }
    std::vector<const Entry*> chosen;
    for (const std::string& name : names) {
        if (const Entry* const entry = look_up(catalog, settings, key, name); !contains(chosen, entry)) {
            chosen.push_back(entry);
        }
    }
    return chosen;
}

}  // namespace

Declarations campaign_settings() {
    return component_keys() + pace_keys() + safety_keys();
}

ChosenComponents ChosenComponents::from(const Context& context) {
    const Registry& registry = context.registry;
    const Settings& settings = context.settings;
    ChosenComponents chosen;
    if (settings.given("system")) {
        chosen.system = look_up(registry.systems, settings, "system", settings.text("system"));
    }
    const std::string title = chosen.system != nullptr ? chosen.system->title : "Null";
    // A script that is given takes the place of the system's own component.
    const auto title_for = [&](const char* script_key) {
        return settings.given(script_key) ? "Script" : title;
    };
    chosen.providers = choose(registry.providers, settings, "action.provider",
                              title_for("script.file.name") + "ActionProvider", "NullActionProvider");
    chosen.validator = choose(registry.validators, settings, "data.validator",
                              title_for("script.validator") + "DataValidator", "NullDataValidator")[0];
    chosen.checker = choose(
        registry.checkers, settings, "cluster.checker",
        title_for(settings.given("script.roles") ? "script.roles" : "script.checker") + "ClusterChecker",
        "NullClusterChecker")[0];
    chosen.tools =
        choose(registry.tools, settings, "external.tool",
               (chosen.system != nullptr ? title : title_for("script.validator")) + "ExternalDataValidator",
               "NullExternalTool");
    for (const auto& tool : registry.tools.all()) {
        const bool scripted = tool.name == "ScriptExternalTool" && settings.given("script.tool");
        const bool wanted =
            tool.always || scripted || find_named(context.config.elements(), tool.element) != nullptr;
        if (wanted && !contains(chosen.tools, &tool)) {
            chosen.tools.push_back(&tool);
        }
    }
    chosen.policy = look_up(registry.policies, settings, "policy", settings.text("policy"));
    if (settings.given("replay.file.name")) {
        chosen.policy = &registry.policies.at("ReplayActionPolicy");
    } else if (settings.given("replay.timestamp")) {
        settings.reject("replay.timestamp", "needs replay.file.name");
    }
    return chosen;
}

}  // namespace failover
