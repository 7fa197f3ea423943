#include <mutex>
#include <thread>

#include <fmt/core.h>

#include <failover/core/cluster.hpp>
#include <failover/monitor/summary.hpp>
#include <failover/monitor/tool.hpp>
#include <failover/monitor/trends.hpp>
#include <machine-failover/client/client.hpp>

namespace failover {
namespace monitor {
namespace {

// A task waits for its first and last readings, so these must not take long.
constexpr Duration prompt_reading = 2s;
constexpr Duration patient_reading = 30s;
constexpr Duration settling_window = 1s;

// One service on one node.
struct Instance {
    std::string service;
    std::string node;
    Settling settling;
    Account account;
    GrowthWatch growth;
    Usage unreported;  // since the last event
    Usage round;       // since the last task ended
    Usage task;
    Usage run;
};

class MonitorTool final : public ExternalTool {
public:
    explicit MonitorTool(const Context& context) : context_(context) {
        for (const Service& service : context.topology.services) {
            for (const std::string& node : service.nodes) {
                instances_.push_back(
                    {service.name, node,
                     Settling(context.settings.number("monitor.settle.cpu"), settling_window)});
            }
        }
    }

    bool judges() const override { return false; }

    void start() override {
        for (const Node& node : context_.topology.nodes) {
            if (context_.cluster->agent(node.name) != nullptr) {
                nodes_.push_back(node.name);
                pollers_.emplace_back(
                    [this, name = node.name](const std::stop_token& stop) { poll(name, stop); });
            }
        }
    }

    void task_began(std::int64_t /*task*/) override {
        read_all();
        const std::lock_guard lock(mutex_);
        for (Instance& instance : instances_) {
            instance.task = {};
        }
    }

    Judgement task_ended(const Timeline& /*timeline*/, const std::stop_token& stop) override {
        const Duration patience = context_.settings.duration("monitor.settle.timeout");
        const auto all_settled = [&] {
            read_all();
            const std::lock_guard lock(mutex_);
            return std::ranges::all_of(instances_, [](const Instance& instance) {
                return !instance.account.last_read() || instance.settling.settled();
            });
        };
        const Instant began = Clock::now();
        const bool settled = wait_for(all_settled, patience, stop, 250ms);

        const std::lock_guard lock(mutex_);
        Json figures{{"services", figures_by_instance(&Instance::task)}};
        if (patience > 0ms) {
            figures["settled_after_ms"] = settled ? Json(since(began).count()) : Json();
        }
        for (Instance& instance : instances_) {
            for (const Growth& growth : instance.growth.add_round(std::exchange(instance.round, {}))) {
                report(instance, growth);
            }
        }
        return {.figures = {{"resources", figures}}};
    }

    Judgement finish(const std::stop_token& /*stop*/) override {
        pollers_.clear();
        return {.figures = {
                    {"resources", {{"services", figures_by_instance(&Instance::run)}, {"growth", growth_}}}}};
    }

private:
    void poll(const std::string& node, const std::stop_token& stop) {
        for (Duration pause = 0ms; sleep_for(pause, stop);) {
            const Instant began = Clock::now();
            if (read(node, {patient_reading, stop})) {
                const std::lock_guard lock(mutex_);
                Json services = Json::object();
                for (Instance& instance : instances_) {
                    if (instance.node == node && instance.account.last_read()) {
                        services[instance.service] = brief(std::exchange(instance.unreported, {}));
                    }
                }
                context_.events.emit("resources", {{"node", node}, {"services", services}});
            }
            // A slow road, such as a gateway's, is left free for faults most of the time.
            pause = std::max(context_.settings.duration("monitor.interval") - since(began), 4 * since(began));
        }
    }

    // Not cut short by a stop request, so that an aborted task too ends with its state after healing.
    void read_all() {
        std::vector<std::jthread> readers;
        readers.reserve(nodes_.size());
        for (const std::string& node : nodes_) {
            readers.emplace_back([&] { read(node, {prompt_reading}); });
        }
    }

    // An agent that does not answer is the campaign's business; its next reading covers the gap.
    bool read(const std::string& node, const CallLimit& limit) {
        const Instant asked = Clock::now();
        std::map<std::string, ProcessUsage> readings;
        try {
            readings = context_.cluster->agent(node)->resources(limit);
        } catch (const AgentError&) {
            return false;
        }
        const std::lock_guard lock(mutex_);
        for (Instance& instance : instances_) {
            // Another thread may have brought a later reading meanwhile.
            if (instance.node == node && readings.contains(instance.service) &&
                instance.account.last_read() < asked) {
                const Usage step = instance.account.add({readings[instance.service]}, Clock::now());
                instance.settling.add(step);
                for (Usage* const stretch :
                     {&instance.unreported, &instance.round, &instance.task, &instance.run}) {
                    stretch->append(step);
                }
            }
        }
        return true;
    }

    static Json brief(const Usage& usage) {
        const Json all = figures_of(usage);
        Json figures;
        for (const char* const key : {"cpu_rate", "resident_bytes", "processes", "threads", "descriptors",
                                      "disk_read_bytes", "disk_write_bytes", "restarts"}) {
            figures[key] = all.at(key);
        }
        return figures;
    }

    Json figures_by_instance(Usage Instance::* stretch) const {
        Json list = Json::array();
        for (const Instance& instance : instances_) {
            if (instance.account.last_read()) {
                list.emplace_back(figures_of(instance.*stretch))
                    .update({{"service", instance.service}, {"node", instance.node}});
            }
        }
        return list;
    }

    void report(const Instance& instance, const Growth& growth) {
        const std::string change = growth.what == "descriptors"
                                       ? fmt::format("descriptors grew from {} to {}", growth.from, growth.to)
                                       : fmt::format("resident memory grew from {} to {}",
                                                     format_bytes(growth.from), format_bytes(growth.to));
        const std::string message = fmt::format("{} on {}: {} over {} rounds", instance.service,
                                                instance.node, change, GrowthWatch::rounds);
        context_.events.note(message);
        growth_.push_back({{"service", instance.service},
                           {"node", instance.node},
                           {"what", growth.what},
                           {"from", growth.from},
                           {"to", growth.to},
                           {"message", message}});
    }

    const Context& context_;
    Strings nodes_;  // that have an agent
    std::mutex mutex_;
    std::vector<Instance> instances_;
    Json growth_ = Json::array();
    std::vector<std::jthread> pollers_;
};

}  // namespace
}  // namespace monitor

void register_monitor_tool(Registry& registry) {
    registry.tools.add(
        {.name = "MonitorExternalTool",
         .help = "Records each service's CPU time, memory, I/O and descriptors.",
         .settings = {{.name = "monitor.interval",
                       .type = SettingType::duration,
                       .fallback = "1s",
                       .help = "Time between readings of each node.",
                       .min = 100},
                      {"monitor.settle.timeout", SettingType::duration, "0s",
                       "After each task, wait up to this long for CPU use to settle."},
                      {"monitor.settle.cpu", SettingType::number, "0.05",
                       "The share of a core, over a second, under which a service has settled."}},
         .make = [](const Context& context) { return std::make_unique<monitor::MonitorTool>(context); },
         .always = true});
}

}  // namespace failover
