#include <failover/core/budget.hpp>

namespace failover {

Declarations Budget::declarations() {
    return {
        {"budget.outage", SettingType::duration, "60s", "The longest outage that a task may cause."},
        {"budget.lost.writes", SettingType::integer, "0", "How many acknowledged writes a task may lose."},
        {"budget.stale.reads", SettingType::integer, "0", "How many stale reads a task may cause."},
    };
}

Budget Budget::from(const Settings& settings) {
    return {settings.duration("budget.outage"), settings.integer("budget.lost.writes"),
            settings.integer("budget.stale.reads")};
}

}  // namespace failover
