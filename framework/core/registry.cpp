#include <failover/core/budget.hpp>
#include <failover/core/plugin.hpp>
#include <failover/core/registry.hpp>

namespace failover {

namespace {

// Every system's validators read these.
Declarations replica_settings() {
    return {
        {.name = "replica.compare",
         .type = SettingType::boolean,
         .fallback = "true",
         .help =
             "Whether the members' copies are compared after recovery. Turn it off if, by design, members "
             "answer reads from only a part of the data."},
        {.name = "replica.catchup.timeout",
         .type = SettingType::duration,
         .fallback = "10s",
         .help =
             "How long a member of a script's or plugin's system may differ from the rest, without coming "
             "closer, before it counts as diverged.",
         .min = 1},
    };
}

}  // namespace

Declarations Registry::settings() const {
    Declarations all = Budget::declarations() + ClientOptions::declarations() + replica_settings() +
                       Declarations{plugins_setting()};
    const auto collect = [&](const auto& catalog) {
        for (const auto& entry : catalog.all()) {
            for (const Setting& setting : entry.settings) {
                if (find_named(all, setting.name) == nullptr) {
                    all.push_back(setting);
                }
            }
        }
    };
    collect(clusters);
    collect(providers);
    collect(policies);
    collect(validators);
    collect(checkers);
    collect(tools);
    collect(systems);
    collect(workloads);
    return all;
}

}  // namespace failover
