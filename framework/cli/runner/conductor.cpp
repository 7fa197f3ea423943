#include <iostream>
#include <random>

#include <fmt/core.h>

#include <failover/base/log.hpp>
#include <failover/campaign/selector.hpp>
#include <failover/lab/sandbox.hpp>
#include <failover/load/summary.hpp>
#include <failover/page/reports.hpp>
#include <failover/report/narration.hpp>
#include <failover/report/progress.hpp>
#include <failover/report/summary.hpp>
#include <failover/report/tally.hpp>
#include <failover/runner/conductor.hpp>
#include <failover/runner/run_directory.hpp>
#include <failover/runner/setup.hpp>
#include <failover/runner/snapshot.hpp>
#include <failover/runner/worker_process.hpp>
#include <failover/web/live_page.hpp>

namespace failover {
namespace {

std::string describe_rehearsal(const Json& task, const Topology& topology) {
    std::string text = narrate(task) + '\n';
    for (const Json& action : task.at("actions")) {
        text += fmt::format("    {} (among {})\n", describe_plan(action),
                            join(Pool::of(topology, action.at("service")).faultable));
    }
    return printable(text);
}

// Follows every repeat. Throws InputError if the worker refuses the configuration.
Tally follow(const Job& job, const RunRequest& request, const Topology& topology, const Stops& stops,
             const std::function<void(const Json&)>& observe) {
    WorkerProcess worker(job);
    Tally tally;
    Progress progress;
    std::string refusal;
    const auto on_event = [&](const Json& event) {
        tally.add(event);
        observe(event);
        if (event.at("event") == "refused") {
            refusal = event.at("message");
        } else if (request.dry_run && event.at("event") == "task_planned") {
            std::cout << describe_rehearsal(event, topology) << std::flush;
        } else if (!request.dry_run || event.at("event") == "note") {
            progress.add(event);
        }
    };
    for (int repeat = 0; repeat < request.times; ++repeat) {
        worker.run(stops, on_event, [&] {
            if (!request.dry_run) {
                progress.tick();
            }
        });
        if (!refusal.empty() && tally.result().at("tasks") == 0) {
            throw InputError(refusal);
        }
        if (request.dry_run || tally.verdict() == Verdict::error || stops.wind_up.stop_requested() ||
            stops.abort.stop_requested()) {
            break;
        }
    }
    return tally;
}

}  // namespace

int conduct(const Registry& registry, RunRequest request, const Stops& stops) {
    if (!Config::load(request.file, request.overrides).settings(all_settings(registry)).given("seed")) {
        request.overrides.push_back(fmt::format("seed={}", std::random_device()() >> 1));
    }
    NullEventSink silence;
    const Setup setup(registry, request.file, request.overrides, silence);
    setup.validate();
    const Topology& topology = setup.context.topology;
    if (request.lab_only && !topology.lab && !request.dry_run) {
        throw InputError(fmt::format(
            "this would inject faults on real hosts ({}); add --yes to do so, or --config FILE to use a lab",
            join(names_of(topology.nodes))));
    }
    const fs::path output_dir = setup.settings.path("output.dir");
    if (topology.lab) {
        require_visible_in_lab(request.file);
        require_visible_in_lab(request.out.empty() ? output_dir : request.out);
    }
    const auto page = request.dry_run ? nullptr : LivePage::open(setup.config, setup.settings);
    const fs::path run_dir = make_run_directory(request.out, output_dir);
    save_config(setup.config, all_settings(registry), run_dir);

    const Job job{request.file, request.overrides, run_dir,
                  request.dry_run ? WorkerMode::dry_run : WorkerMode::run};
    Reports reports(run_dir, setup.config, program_invocation_name);
    const Tally tally = follow(job, request, topology, stops, [&](const Json& event) {
        reports.add(event);
        if (page) {
            page->add(event);
        }
    });
    const Json result = tally.result();
    if (request.dry_run && tally.verdict() != Verdict::error) {
        std::cout << fmt::format("dry run: nothing was injected; seed {}; the plans are in {}\n",
                                 setup.settings.text("seed"), (run_dir / "tasks.jsonl").string());
        return 0;
    }
    try {
        reports.write(result);
    } catch (const std::exception& error) {
        log::warning("no report: {}", error.what());
    }
    // First, so that the verdict is told even if the disk has filled.
    std::cout << summary_text(result, run_dir, program_invocation_name, topology.lab);
    if (result.contains("load")) {
        std::cout << '\n' << load::summarize(result["load"]);
    }
    std::cout << std::flush;
    replace_file(run_dir / "result.json", to_text(result, 2) + '\n');
    return exit_status(tally.verdict());
}

}  // namespace failover
