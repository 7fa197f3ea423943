#include <failover/core/budget.hpp>

namespace failover {

Declarations Budget::declarations() {
    return {
        {"budget.outage", SettingType::duration, "60s", "The longest outage that a task may cause."},
        {"budget.lost.writes", SettingType::integer, "0", "How many acknowledged writes a task may lose."},
        {"budget.stale.reads", SettingType::integer, "0", "How many stale reads a task may cause."},
        {.name = "budget.rto",
         .type = SettingType::duration,
         .help = "The longest RTO of a task: the longest gap between acknowledged writes that lasted.",
         .min = 1},
        {"budget.rpo", SettingType::duration, "",
         "The longest RPO of a task: the time from the first lost write to the last. Writes may be lost "
         "within it."},
    };
}

Budget Budget::from(const Settings& settings) {
    const auto if_given = [&](const char* key) {
        return settings.given(key) ? std::optional(settings.duration(key)) : std::nullopt;
    };
    Budget budget{settings.duration("budget.outage"), settings.integer("budget.lost.writes"),
                  settings.integer("budget.stale.reads"), if_given("budget.rto"), if_given("budget.rpo")};
    if (budget.rpo > 0ms && !settings.given("budget.lost.writes")) {
        budget.lost_writes = std::numeric_limits<std::int64_t>::max();
    }
    return budget;
}

}  // namespace failover
