#include <numeric>

#include <failover/workload/front_door.hpp>
#include <failover/workload/options.hpp>

namespace failover::workload {
namespace {

std::chrono::nanoseconds pace_of(double per_second) {
    return std::chrono::duration_cast<std::chrono::nanoseconds>(1s / per_second);
}

std::chrono::nanoseconds client_pace(const Settings& settings) {
    const double rate = settings.number("client.rate");
    if (rate > 0 && rate < 1) {
        settings.reject("client.rate", "must be at least 1, or 0 for no limit");
    }
    return rate == 0 ? 0ns : pace_of(rate);
}

std::vector<std::size_t> value_sizes_of(const Settings& settings) {
    constexpr std::int64_t largest = std::int64_t{256} << 10;
    constexpr std::size_t most_sizes = 100;
    const Strings items = settings.list("client.value.size");
    if (items.empty() || items.size() > most_sizes) {
        settings.reject("client.value.size", "must list between 1 and 100 sizes");
    }
    std::vector<std::size_t> sizes;
    for (const std::string& item : items) {
        std::int64_t size = 0;
        try {
            size = parse_bytes(item);
        } catch (const InputError& error) {
            settings.reject("client.value.size", error.what());
        }
        if (size < 1 || size > largest) {
            settings.reject("client.value.size", "each size must be between 1 byte and 256k");
        }
        sizes.push_back(static_cast<std::size_t>(size));
    }
    return sizes;
}

Strings routes_of(const Context& context, const System& system) {
    const Strings routing = context.settings.list("client.routing");
    if (routing.empty()) {
        context.settings.reject("client.routing", "must name pinned, discover or both");
    }
    if (context.settings.given("client.endpoint")) {
        return {FrontDoor::route};
    }
    const bool both = contains(routing, "both");
    Strings routes;
    // A system that finds its servers in files of its own may have no service to pin clients to.
    if (contains(routing, "pinned") ||
        (both && find_named(context.topology.services, system.service) != nullptr)) {
        routes = context.topology.service(system.service).nodes;
    }
    if (both || contains(routing, "discover")) {
        routes.emplace_back();
    }
    return routes;
}

}  // namespace

Declarations Options::declarations() {
    return {
        {.name = "workload",
         .type = SettingType::name,
         .help = "What clients do during a task: one of `failover list workloads`. Each system has its own "
                 "default."},
        {.name = "client.routing",
         .type = SettingType::list,
         .fallback = "both",
         .help = "Whether clients stay with one node each, find the leader by themselves, or both.",
         .choices = {"pinned", "discover", "both"}},
        {.name = "client.endpoint",
         .help = "HOST:PORT of a proxy, pooler or virtual address, through which all clients go. Health "
                 "checks and the final read still ask each member."},
        {.name = "client.rate",
         .type = SettingType::number,
         .fallback = "50",
         .help = "Operations a second for each client; 0 is as many as the system answers.",
         .max = 10000},
        {.name = "client.count",
         .type = SettingType::integer,
         .fallback = "1",
         .help = "How many writing clients there are for each node, and for finding the leader. There are as "
                 "many reading ones.",
         .min = 1,
         .max = 1000},
        {.name = "client.value.size",
         .type = SettingType::list,
         .fallback = "1,1,1,16,16,16,64,64,256,1k,5k",
         .help =
             "The sizes of the values that clients write, each up to 256k and each as likely as the others. "
             "No value is shorter than its label, such as v12."},
        {.name = "client.promise",
         .type = SettingType::choice,
         .help = "What the system claims: linearizable, or durable (only that acknowledged writes last). "
                 "Each system has its own default.",
         .choices = {"linearizable", "durable"}},
        {.name = "client.final.timeout",
         .type = SettingType::duration,
         .fallback = "30s",
         .help = "How long the final read may go without progress before the task is inconclusive."},
        {.name = "history.max.size",
         .type = SettingType::bytes,
         .fallback = "256m",
         .help = "How much room the histories of earlier tasks may take. A failed task's is always kept."},
        {.name = "external.rate",
         .type = SettingType::number,
         .fallback = "10",
         .help = "How many writes, and as many reads, the external data validator makes a second.",
         .min = 0.01,
         .max = 10000},
        {.name = "external.keys",
         .type = SettingType::integer,
         .fallback = "1000",
         .help = "How many old keys the external data validator keeps and reads again.",
         .min = 10,
         .max = 100000},
        {.name = "external.audit.period",
         .type = SettingType::duration,
         .fallback = "10s",
         .help = "How often the external data validator reads all of its keys while no task runs."},
    };
}

Options Options::from(const Context& context, const System& system) {
    const Settings& settings = context.settings;
    const std::string promise =
        settings.given("client.promise") ? settings.text("client.promise") : system.promise;
    const bool linearizable = promise == "linearizable";
    const Budget budget = Budget::from(settings);

    return {
        .monotonic = system.model == "monotonic",
        .sets = system.model == "set",
        .operations = system.operations,
        .promise = promise,
        .budget = budget,
        .judge_stale_reads = linearizable || settings.given("budget.stale.reads"),
        .strict = linearizable && budget.lost_writes == 0 && budget.stale_reads == 0,
        .routes = routes_of(context, system),
        .pace = client_pace(settings),
        .client_timeout = settings.duration("client.timeout"),
        .final_read_timeout = settings.duration("client.final.timeout"),
        .history_bytes = settings.bytes("history.max.size"),
        .external_pace = pace_of(settings.number("external.rate")),
        .external_keys = static_cast<std::size_t>(settings.integer("external.keys")),
        .external_audit_period = settings.duration("external.audit.period"),
        .client_count = static_cast<std::size_t>(settings.integer("client.count")),
        .value_sizes = value_sizes_of(settings),
    };
}

std::size_t Options::values_in(std::size_t bytes, std::size_t fewest, std::size_t most) const {
    const std::size_t sum = std::accumulate(value_sizes.begin(), value_sizes.end(), std::size_t{0});
    return sum == 0 ? most : std::clamp(bytes * value_sizes.size() / sum, fewest, most);
}

}  // namespace failover::workload
