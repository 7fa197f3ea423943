#include <failover/campaign/settings.hpp>

namespace failover {
namespace {

Declarations component_keys() {
    return {
        {"system", SettingType::name, "",
         "The system under test. It sets the defaults of action.provider, data.validator, cluster.checker "
         "and external.tool."},
        {"action.provider", SettingType::list, "",
         "The action providers: the components that offer the actions to choose from."},
        {"data.validator", SettingType::name, "",
         "The data validator: the component that reads and writes during each task, and judges the results."},
        {"cluster.checker", SettingType::name, "",
         "The cluster checker: the component that reports each member's role and the cluster's health."},
        {"external.tool", SettingType::list, "",
         "The external tools: components that run beside the whole campaign."},
        {"policy", SettingType::name, "RandomActionPolicy",
         "The policy: the component that chooses each task among the offered actions."},
    };
}

Declarations pace_keys() {
    const auto deadline = [](const char* name, const char* fallback, const char* help) {
        return Setting{name, SettingType::duration, fallback, help, {}, 1};
    };
    return {
        {"seed", SettingType::integer, "",
         "The random seed. Runs with the same seed get the same plans. By default a new one is drawn."},
        {"rounds", SettingType::integer, "0", "How many tasks to run; 0 is no limit."},
        {"duration", SettingType::duration, "0",
         "How long the campaign runs before it heals its faults, judges the task in hand and ends; 0 is no "
         "limit."},
        {"schedule.hours", SettingType::text, "",
         "When faults may be in force, as in `Mon-Fri 09:00-17:00 Europe/Berlin`. By default, always."},
        {"on.failure",
         SettingType::choice,
         "stop",
         "Whether the campaign stops or continues after a task has failed.",
         {"stop", "continue"}},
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

template <typename Entry>
bool is_chosen_by_key(const Entry& entry, const Settings& settings) {
    return std::ranges::any_of(entry.chosen_by, [&](const std::string& key) { return settings.given(key); });
}

// The components that `key` names; or else the one that another key chooses; or else the one called `own`; or
// else the one that does nothing.
template <typename Entry>
std::vector<const Entry*> choose(const Catalog<Entry>& catalog, const Settings& settings,
                                 std::string_view key, const std::string& own) {
    std::vector<const Entry*> chosen;
    for (const std::string& name : settings.list(key)) {
        if (const Entry* const entry = look_up(catalog, settings, key, name); !contains(chosen, entry)) {
            chosen.push_back(entry);
        }
    }
    const auto rank = [&](const Entry& entry) {
        return is_chosen_by_key(entry, settings) ? 3 : entry.name == own ? 2 : entry.inert ? 1 : 0;
    };
    return chosen.empty() ? std::vector{&*std::ranges::max_element(catalog.all(), {}, rank)} : chosen;
}

// A system need not have a checker. But one that is registered under nearly the right name was surely meant,
// and the run would go without health checks unnoticed.
void reject_misspelt_checker(const Context& context, const std::string& expected) {
    for (const auto& checker : context.registry.checkers.all()) {
        const auto owns_it = [&](const System& system) {
            return checker.name == system.title + "ClusterChecker";
        };
        if (!checker.inert && checker.chosen_by.empty() && resembles(expected, checker.name) &&
            std::ranges::none_of(context.registry.systems.all(), owns_it)) {
            context.settings.reject("system", fmt::format("its checker must be called {}, but a plugin adds "
                                                          "{}; rename that, or set cluster.checker",
                                                          expected, checker.name));
        }
    }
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
    if (settings.given("workload")) {
        look_up(registry.workloads, settings, "workload", settings.text("workload"));
    }
    const std::string title = chosen.system != nullptr ? chosen.system->title : "";
    chosen.providers = choose(registry.providers, settings, "action.provider", title + "ActionProvider");
    for (const auto& provider : registry.providers.all()) {
        if (provider.always && !settings.given("action.provider") &&
            chosen.providers.front()->name == title + "ActionProvider") {
            chosen.providers.push_back(&provider);
        }
    }
    chosen.validator = choose(registry.validators, settings, "data.validator", title + "DataValidator")[0];
    chosen.checker = choose(registry.checkers, settings, "cluster.checker", title + "ClusterChecker")[0];
    if (chosen.system != nullptr && chosen.checker->inert && !settings.given("cluster.checker")) {
        reject_misspelt_checker(context, title + "ClusterChecker");
    }

    for (const char* const key : {"budget.rto", "budget.rpo"}) {
        if (settings.given(key) && chosen.validator->inert) {
            settings.reject(key, "nothing measures it: set `system`, or name a data.validator");
        }
    }

    // Tools run side by side, so one that a key chooses joins the others.
    const auto& tools = registry.tools.all();
    const std::string old_data = chosen.system != nullptr ? title + "ExternalDataValidator"
                                 : is_chosen_by_key(*chosen.validator, settings) ? chosen.validator->companion
                                                                                 : "";
    if (settings.given("external.tool")) {
        chosen.tools = choose(registry.tools, settings, "external.tool", "");
    }
    for (const auto& tool : tools) {
        const bool wanted = tool.always || is_chosen_by_key(tool, settings) ||
                            find_named(context.config.elements(), tool.element) != nullptr ||
                            (tool.name == old_data && !settings.given("external.tool"));
        if (wanted && !contains(chosen.tools, &tool)) {
            chosen.tools.push_back(&tool);
        }
    }

    for (const std::string& key : settings.given_under("load.threshold.")) {
        if (find_named(context.config.elements(), "load") == nullptr) {
            settings.reject(key, "nothing measures it: the campaign has no <load>");
        }
    }

    chosen.policy = look_up(registry.policies, settings, "policy", settings.text("policy"));
    for (const auto& policy : registry.policies.all()) {
        if (is_chosen_by_key(policy, settings)) {
            chosen.policy = &policy;
        } else if (policy.if_unused) {
            policy.if_unused(context);
        }
    }
    return chosen;
}

}  // namespace failover
