#include <list>

#include <failover/base/interruption.hpp>
#include <failover/base/log.hpp>
#include <failover/base/parallel.hpp>
#include <failover/store/collector.hpp>
#include <failover/store/run_import.hpp>

#include "history_chore.hpp"
#include "run_options.hpp"
#include "some_settings.hpp"

namespace failover {
namespace {

struct CollectArguments {
    RunOptions options;
    Strings urls;
    bool once = false;
};

int collect_runs(const CollectArguments& given) {
    const Interruption interruption;
    const std::stop_token stop = interruption.token();
    const Config config = given.options.config();
    const Settings settings = settings_under(config, {"alert.", "collect.", "store.", "output.dir"});
    Alerter alerter(config, settings);
    const fs::path file = settings.path("output.dir") / store_name;
    fs::create_directories(file.parent_path());
    std::list<Collector> collectors;
    for (const std::string& url : given.urls) {
        collectors.emplace_back(url, file, settings, alerter);
    }
    log::info("collecting from {} into {}", counted(std::ssize(collectors), "URL"), file.string());
    const std::jthread tidying([&](const std::stop_token& done) {
        HistoryChore retention;
        do {
            retention.attempt([&] {
                Store store(file);
                apply_retention(store, settings, done);
            });
        } while (sleep_for(1h, done));
    });
    const std::vector<bool> answered = map_in_parallel(collectors, [&](Collector& collector) {
        bool worked = collector.poll(stop);
        while (!given.once && sleep_for(settings.duration("collect.interval"), stop)) {
            worked = collector.poll(stop);
        }
        return worked;
    });
    alerter.finish(stop);
    return interruption.exit_status(exit_status(contains(answered, false) ? Verdict::error : Verdict::pass));
}

}  // namespace

Subcommand collect_command(CLI::App& app) {
    const auto given = std::make_shared<CollectArguments>();
    CLI::App* const parser =
        app.add_subcommand("collect", "Gather other machines' runs, and alert when one goes silent");
    parser->add_option("URL", given->urls, "A campaign's live page, or `failover serve`")->required();
    parser->add_flag("--once", given->once, "Fetch what is new, and exit");
    given->options.add_keys_to(*parser);
    return {parser, [given] { return collect_runs(*given); }};
}

}  // namespace failover
