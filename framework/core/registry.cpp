#include <failover/core/budget.hpp>
#include <failover/core/heal_journal.hpp>
#include <failover/core/plugin.hpp>
#include <failover/core/registry.hpp>

namespace failover {

Declarations Registry::settings() const {
    Declarations all = Budget::declarations() + ClientOptions::declarations() + script_settings() +
                       Declarations{heal_dir_setting(), plugins_setting()};
    const auto collect = [&](const auto& catalog) {
        for (const auto& entry : catalog.all()) {
            for (const Setting& setting : entry.settings) {
                if (find_named(all, setting.name) == nullptr) {
                    all.push_back(setting);
                }
            }
        }
    };
    collect(providers);
    collect(policies);
    collect(validators);
    collect(checkers);
    collect(tools);
    collect(systems);
    return all;
}

}  // namespace failover
