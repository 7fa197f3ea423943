#include <iostream>
#include <random>

#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/random.hpp>
#include <failover/campaign/selector.hpp>
#include <failover/load/run/summary.hpp>
#include <failover/record/outcome.hpp>
#include <failover/report/heartbeat.hpp>
#include <failover/report/narration.hpp>
#include <failover/report/progress.hpp>
#include <failover/report/summary.hpp>
#include <failover/run/controller.hpp>
#include <failover/run/run_directory.hpp>
#include <failover/run/run_limits.hpp>
#include <failover/run/run_outputs.hpp>
#include <failover/run/setup.hpp>
#include <failover/run/snapshot.hpp>
#include <failover/run/worker_process.hpp>
#include <failover/web/live_page.hpp>

namespace failover {
namespace {

std::string describe_dry_run(const Event& event, const Topology& topology) {
    std::string text = narrate(event) + '\n';
    for (const PlannedAction& action : event.as<event::TaskPlanned>()->actions) {
        text += fmt::format("    {} (among {})\n", describe_plan(action),
                            join(Pool::of(topology, action.service).faultable));
    }
    return printable(text);
}

int dry_run(const Job& job, const Setup& setup, const Stops& stops) {
    RunTally tally;
    Progress progress;
    std::string refusal;
    const auto on_event = [&](const Event& event) {
        tally.add(event);
        if (const auto* refused = event.as<event::Refused>()) {
            refusal = refused->message;
        } else if (event.as<event::TaskPlanned>()) {
            std::cout << describe_dry_run(event, setup.context.topology) << std::flush;
        } else if (event.as<event::Note>()) {
            progress.add(event);
        }
    };
    const Heartbeat heartbeat("planning");
    WorkerProcess(job).run(stops, on_event, [] {});
    if (!refusal.empty()) {
        throw InputError(refusal);
    }
    if (tally.verdict() == Verdict::error) {
        std::cout << summary_text(
            tally.result(), job.run_dir,
            {program_invocation_name, job.run_dir, setup.context.topology.traits.disposable});
        return exit_status(Verdict::error);
    }
    std::cout << fmt::format("dry run: nothing was injected; seed {}; the plans are in {}\n",
                             setup.settings.text("seed"), (job.run_dir / "tasks.jsonl").string());
    return 0;
}

// Follows every repeat. Returns why the worker refused the configuration, or nothing.
std::string follow(WorkerProcess& worker, int times, const Registry& registry, const RunLimits& limits,
                   RunOutputs& outputs) {
    Progress progress([&](const std::string& type) { return registry.actions.at(type).params; });
    std::string refusal;
    const auto on_event = [&](const Event& event) {
        outputs.add(event);
        outputs.reached(worker.part());
        progress.add(event);
        if (const auto* refused = event.as<event::Refused>();
            refused && outputs.tally().result().tasks == 0) {
            refusal = refused->message;
        }
    };
    do {
        worker.run(limits.stops(), on_event, [&] { progress.tick(); }, limits.kill());
    } while (--times > 0 && outputs.tally().verdict() != Verdict::error &&
             !limits.stops().wind_up.stop_requested());
    return refusal;
}

// A replay needs only the journal, so a damaged card does not stop it.
std::optional<RunCard> readable_card(const fs::path& run_dir) {
    try {
        return RunCard::load(run_dir);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

RunCard card_for(const RunRequest& request, const Settings& settings, const fs::path& run_dir,
                 const LivePage* page) {
    // With --out alone, nothing is written anywhere else.
    const bool alone = !request.out.empty() && !settings.given("output.dir");
    const fs::path store_dir = alone ? run_dir : settings.path("output.dir");
    fs::create_directories(store_dir);
    RunCard card{.id = random_token(8),
                 .host = this_host(),
                 .pid = getpid(),
                 .began = epoch_ms(Clock::now()),
                 .file = fs::absolute(request.file),
                 .store = store_dir / store_name,
                 .page = page != nullptr ? page->url() : "",
                 .program = program_invocation_name,
                 .replay = request.replay,
                 .name = configuration_name(fs::absolute(request.file))};
    if (request.replay) {
        card.original.dir = settings.path("replay.file.name").parent_path();
        if (const std::optional<RunCard> original = readable_card(card.original.dir)) {
            card.original.id = original->id;
            card.name = original->name;
        }
    }
    return card;
}

int run_and_report(const Job& job, const RunRequest& request, const Setup& setup, RunLimits& limits,
                   LivePage* page) {
    WorkerProcess worker(job);
    const RunCard card = card_for(request, setup.settings, job.run_dir, page);
    card.save(job.run_dir);
    if (request.on_start) {
        request.on_start(job.run_dir);
    }
    RunOutputs outputs(setup, job.run_dir, card, page);
    const std::string refusal = outputs.start(limits.stops().wind_up)
                                    ? follow(worker, request.times, setup.context.registry, limits, outputs)
                                    : "";
    const Heartbeat heartbeat("storing and sending the results");
    if (const std::optional<Finding> limit = limits.worker_ended()) {
        outputs.record(*limit);
    }
    outputs.save(limits.leave());
    if (const RunResult result = outputs.tally().result(); refusal.empty()) {
        const Json& tools = result.tool_figures;
        std::cout << summary_text(result, job.run_dir, outputs.replay())
                  << (tools.contains("load") ? '\n' + load::summarize(tools["load"]) : "") << std::flush;
    }
    outputs.notify(limits.leave());
    if (!refusal.empty()) {
        throw InputError(refusal);
    }
    return exit_status(outputs.tally().verdict());
}

void save_config_first(const Setup& setup, const fs::path& run_dir) {
    try {
        save_config(setup.config, all_settings(setup.context.registry), run_dir);
    } catch (const std::system_error& error) {
        throw std::system_error(error.code(),
                                "nothing was injected, since nothing can be written in " + run_dir.string());
    }
}

// Alerts when a run cannot even start; otherwise a nightly job would fail unnoticed.
void alert_not_started(const Setup& setup, const std::string& why) {
    Alerter alerter(setup.config, setup.settings);
    alerter.send({"ERROR: a campaign could not start on " + this_host(),
                  fmt::format("{} could not start: {}\n", setup.config.file().string(), why),
                  {{"event", "not_started"}, {"verdict", "error"}, {"reason", why}, {"host", this_host()}}});
    alerter.finish({});
}

}  // namespace

int run_campaign(const Registry& registry, RunRequest request, InputPinning& inputs, const Stops& stops) {
    const Instant began = Clock::now();
    if (!Config::load(request.file, request.overrides).settings(all_settings(registry)).given("seed")) {
        request.overrides.push_back(fmt::format("seed={}", std::random_device()() >> 1));
    }
    NullEventSink silence;
    const Setup setup(registry, request.file, request.overrides, silence);
    setup.validate();
    const Topology& topology = setup.context.topology;
    if (!request.consent && !topology.traits.disposable && !request.dry_run) {
        throw InputError(
            fmt::format("this would inject faults on real hosts ({}){}; add --yes to do so, or --config FILE "
                        "to use a lab",
                        join(names_of(topology.nodes)),
                        setup.cluster->starts_afresh() ? ", after removing them with their data" : ""));
    }
    const fs::path output_dir = setup.settings.path("output.dir");
    setup.cluster->require_visible(request.file);
    setup.cluster->require_visible(request.out.empty() ? output_dir : request.out);
    const bool unattended = !request.dry_run && !request.replay;
    std::unique_ptr<LivePage> page;
    fs::path run_dir;
    try {
        page = request.dry_run ? nullptr : LivePage::open(setup.config, setup.settings);
        if (unattended) {
            remove_old_runs(setup.settings);
        }
        run_dir = make_run_directory(request.out, output_dir);
        save_config_first(setup, run_dir);
    } catch (const std::exception& error) {
        if (unattended) {
            alert_not_started(setup, error.what());
        }
        throw;
    }
    const Descriptor live = hold_run(run_dir);
    const Job job{request.file, request.overrides, run_dir,
                  request.dry_run ? WorkerMode::dry_run : WorkerMode::run, inputs.share()};
    if (request.dry_run) {
        return dry_run(job, setup, stops);
    }
    RunLimits limits(setup.settings, run_dir, began, stops);
    return run_and_report(job, request, setup, limits, page.get());
}

}  // namespace failover
