#include <csignal>

#include <poll.h>
#include <unistd.h>

#include <failover/base/time.hpp>
#include <failover/campaign/campaign.hpp>
#include <failover/campaign/clock_watch.hpp>
#include <failover/record/event.hpp>
#include <failover/record/event_log.hpp>
#include <failover/record/run_card.hpp>
#include <failover/run/run_directory.hpp>
#include <failover/run/setup.hpp>
#include <failover/run/worker.hpp>
#include <machine-failover/client/client.hpp>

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
            // A campaign whose events cannot be written is aborted, since nobody would know what it did.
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
    const Topology& topology = context.topology;
    std::map<std::string, std::string> labels;
    for (const std::string& key : context.settings.given_under(label_prefix)) {
        labels[key.substr(label_prefix.size())] = context.settings.text(key);
    }
    event::emit(context.events,
                event::RunStarted{.version = FAILOVER_VERSION,
                                  .run = context.run_id,
                                  .seed = context.settings.integer("seed"),
                                  .system = context.settings.text("system"),
                                  .cluster = topology.name,
                                  .cluster_kind = topology.kind,
                                  .disposable = topology.traits.disposable,
                                  .lab = topology.lab,
                                  .nodes = names_of(topology.nodes),
                                  .services = topology.services,
                                  .client_timeout_ms = context.settings.duration("client.timeout").count(),
                                  .labels = labels});
}

// Emits each agent's own account of what works on its node.
void examine_agents(Setup& setup, const std::stop_token& stop) {
    if (setup.context.topology.traits.starts_services) {
        setup.cluster->start(stop);
    }
    for (const std::string& problem : setup.cluster->examine()) {
        event::emit(setup.context.events,
                    event::Found{{Verdict::inconclusive, "unhealthy-at-start", problem}});
    }
    for (const Node& node : setup.context.topology.nodes) {
        if (const AgentClient* const agent = setup.cluster->agent(node.name)) {
            event::emit(setup.context.events, event::AgentSeen{node.name, agent->status({.stop = stop}),
                                                               agent->list({.stop = stop})});
        }
    }
}

// A file may hold only a cluster, and then there is no campaign to check.
void examine_campaign(const Setup& setup) {
    try {
        if (setup.settings.given("system")) {
            setup.validate();
        }
    } catch (const InputError& error) {
        event::emit(setup.context.events,
                    event::Found{{Verdict::inconclusive, "unhealthy-at-start",
                                  std::string("a run would be refused: ") + error.what()}});
    }
}

void carry_out(Setup& setup, WorkerMode mode, const Stops& stops) {
    std::optional<ClockWatch> clocks;
    if (mode == WorkerMode::run) {
        clocks.emplace(setup.context.events, setup.settings.duration("action.lease"));
    }
    if (mode == WorkerMode::doctor) {
        examine_campaign(setup);
    }
    setup.cluster->join_run(setup.context.events, stops.abort);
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
    mode == WorkerMode::dry_run ? campaign.dry_run() : campaign.run();
    if (mode == WorkerMode::run && !stops.abort.stop_requested()) {
        setup.cluster->save_logs();
    }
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
    // The controller turns these signals into orders. The worker ignores them, because it must live to heal.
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
        setup.cluster->enter(STDIN_FILENO);
        carry_out(setup, job.mode, orders.emplace(events).stops());
    } catch (const InputError& error) {
        event::emit(events, event::Refused{error.what()});
    } catch (const Interrupted&) {
        events.note("stopped before the cluster was up");
    } catch (const std::exception& error) {
        event::emit(events, event::Found{{Verdict::error, "harness", error.what()}});
    }
    event::emit(events, event::RunFinished{orders && orders->stops().abort.stop_requested()});
    if (!events.failure().empty()) {
        throw std::runtime_error(events.failure());
    }
}

}  // namespace failover
