#include <csignal>

#include <poll.h>
#include <unistd.h>

#include <failover/agent_client/client.hpp>
#include <failover/base/epoch.hpp>
#include <failover/campaign/campaign.hpp>
#include <failover/campaign/clock_watch.hpp>
#include <failover/campaign/event_log.hpp>
#include <failover/lab/sandbox.hpp>
#include <failover/report/run_card.hpp>
#include <failover/runner/setup.hpp>
#include <failover/runner/worker.hpp>

namespace failover {
namespace {

// Turns orders on standard input into stop requests.
class OrderListener {
public:
    explicit OrderListener(const EventLog& events)
        : thread_([this, &events](const std::stop_token& done) { listen(events, done); }) {}

    Stops stops() const { return {wind_up_.get_token(), abort_.get_token()}; }

private:
    void listen(const EventLog& events, const std::stop_token& done) {
        while (!done.stop_requested() && !abort_.stop_requested()) {
            pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
            Order order = Order::abort;
            // A campaign that cannot say what it does must not go on.
            if (!events.failure().empty() || poll(&input, 1, 50) > 0) {
                if (input.revents == 0 || read(STDIN_FILENO, &order, 1) != 1 || order == Order::abort) {
                    abort_.request_stop();
                }
                wind_up_.request_stop();
            }
        }
    }

    std::stop_source wind_up_;
    std::stop_source abort_;
    std::jthread thread_;
};

void announce_start(const Context& context) {
    Json services = Json::array();
    for (const Service& service : context.topology.services) {
        services.push_back({{"name", service.name}, {"nodes", service.nodes}, {"port", service.port}});
    }
    context.events.emit("run_started",
                        {{"format", events_format},
                         {"version", FAILOVER_VERSION},
                         {"run", context.run_id},
                         {"seed", context.settings.integer("seed")},
                         {"system", context.settings.text("system")},
                         {"cluster", context.topology.name},
                         {"lab", context.topology.lab},
                         {"nodes", names_of(context.topology.nodes)},
                         {"services", services},
                         {"client_timeout_ms", context.settings.duration("client.timeout").count()}});
}

// Emits each agent's own account of what works on its node.
void examine_agents(Setup& setup, const std::stop_token& stop) {
    if (setup.context.topology.lab) {
        setup.cluster->start(stop);
    }
    for (const Node& node : setup.context.topology.nodes) {
        if (const AgentClient* const agent = setup.cluster->agent(node.name)) {
            setup.context.events.emit("agent", {{"node", node.name},
                                                {"status", agent->status({.stop = stop})},
                                                {"in_force", agent->list({.stop = stop})}});
        }
    }
}

void carry_out(Setup& setup, WorkerMode mode, const Stops& stops) {
    std::optional<ClockWatch> clocks;
    if (mode == WorkerMode::run) {
        clocks.emplace(setup.context.events, setup.settings.duration("action.lease"));
    }
    try {
        setup.cluster->connect(stops.wind_up);
        setup.context.cluster = setup.cluster.get();
    } catch (const AgentUnreachable& error) {
        throw_if_stopped(stops.wind_up);
        if (mode != WorkerMode::dry_run) {
            throw;
        }
        setup.context.events.note(std::string(error.what()) + "; the plans assume that every fault works");
    }
    if (mode == WorkerMode::doctor) {
        examine_agents(setup, stops.abort);
        return;
    }
    Campaign campaign(setup.context);
    const std::stop_callback on_abort(stops.abort, [&] { campaign.abort(); });
    const std::stop_callback on_wind_up(stops.wind_up, [&] { campaign.wind_up(); });
    mode == WorkerMode::dry_run ? campaign.rehearse() : campaign.run();
}

}  // namespace

std::string encode_job(const Job& job) {
    try {
        return Json{{"file", job.file}, {"overrides", job.overrides}, {"run_dir", job.run_dir},
                    {"mode", job.mode}, {"inputs", job.inputs},       {"epoch", job.epoch}}
            .dump();
    } catch (const Json::type_error&) {
        throw InputError("the configuration's path, the run directory's and each -D must be valid UTF-8");
    }
}

Job decode_job(const std::string& text) {
    const Json job = parse_json(text, "the worker's job");
    return {job.at("file").get<std::string>(),    job.at("overrides"),
            job.at("run_dir").get<std::string>(), job.at("mode"),
            job.at("inputs").get<std::string>(),  job.at("epoch")};
}

void work(const Registry& registry, const Job& job) {
    // The user's process turns these into orders, and this one must stay to heal.
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_IGN);
    std::signal(SIGHUP, SIG_IGN);
    adopt_epoch(job.epoch);
    const Descriptor live = hold_run(job.run_dir);
    EventLog events(job.run_dir / "events.jsonl");
    std::optional<OrderListener> orders;
    try {
        Setup setup(registry, job.file, job.overrides, events, job.run_dir);
        events.configure(setup.config, setup.settings);
        announce_start(setup.context);
        if (setup.context.topology.lab) {
            enter_sandbox(STDIN_FILENO);
        }
        carry_out(setup, job.mode, orders.emplace(events).stops());
    } catch (const InputError& error) {
        events.emit("refused", {{"message", error.what()}});
    } catch (const Interrupted&) {
        events.note("stopped before the cluster was up");
    } catch (const std::exception& error) {
        events.emit("finding", Finding{Verdict::error, "harness", error.what()});
    }
    events.emit("run_finished", {{"interrupted", orders && orders->stops().abort.stop_requested()}});
    if (!events.failure().empty()) {
        throw std::runtime_error(events.failure());
    }
}

}  // namespace failover
