#include <failover/load/run/options.hpp>

namespace failover::load {

Declarations Options::declarations() {
    return {
        {"load.stop.min.tps", SettingType::number, "0.001",
         "Stop when fewer requests than this succeed each second; 0 never stops."},
        {.name = "load.stop.min.tps.window",
         .type = SettingType::duration,
         .fallback = "60s",
         .help = "How long throughput must stay below load.stop.min.tps before the load stops.",
         .min = 1},
        {.name = "load.stop.error.ratio",
         .type = SettingType::number,
         .fallback = "0.5",
         .help = "Stop when at least this share of the requests fails; 0 never stops.",
         .max = 1},
        {.name = "load.stop.error.window",
         .type = SettingType::duration,
         .fallback = "10s",
         .help = "How long errors must stay at load.stop.error.ratio before the load stops.",
         .min = 1},
        {"load.threshold.p99", SettingType::duration, "",
         "The load fails if the 99th percentile of its latency is higher than this."},
        {.name = "load.threshold.error.ratio",
         .type = SettingType::number,
         .help = "The load fails if a greater share of its requests than this fails.",
         .max = 1},
        {"load.threshold.tps", SettingType::number, "",
         "The load fails if fewer requests than this succeed each second."},
        {"load.threshold.window",
         SettingType::choice,
         "task",
         "With fault, the thresholds must also hold for the time of each task's faults alone, so that a long "
         "calm cannot dilute a bad moment.",
         {"task", "fault"}},
        {"load.baseline", SettingType::duration, "500ms",
         "For how long the load must have succeeded before a campaign's first fault; 0 does not wait."},
        {"load.baseline.timeout", SettingType::duration, "30s", "The longest wait for load.baseline."},
        {"load.jtl", SettingType::boolean, "false",
         "Write every request to load.jtl, in JMeter's CSV format."},
        {.name = "load.log.limit",
         .type = SettingType::bytes,
         .fallback = "1g",
         .help = "The greatest size of load.jtl, and of load.csv.",
         .min = 1},
    };
}

Options Options::from(const Settings& settings) {
    const auto number_if_given = [&](std::string_view key) {
        return settings.given(key) ? std::optional(settings.number(key)) : std::nullopt;
    };
    return {
        .stops = {settings.number("load.stop.min.tps"), settings.duration("load.stop.min.tps.window"),
                  settings.number("load.stop.error.ratio"), settings.duration("load.stop.error.window")},
        .thresholds = {settings.given("load.threshold.p99")
                           ? std::optional(settings.duration("load.threshold.p99"))
                           : std::nullopt,
                       number_if_given("load.threshold.error.ratio"), number_if_given("load.threshold.tps"),
                       settings.text("load.threshold.window") == "fault"},

        .sample_log = settings.flag("load.jtl"),
        .log_limit = static_cast<std::uint64_t>(settings.bytes("load.log.limit"))};
}

}  // namespace failover::load
