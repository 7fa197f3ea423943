#include <list>

#include <failover/base/interruption.hpp>
#include <failover/base/log.hpp>
#include <failover/base/parallel.hpp>
#include <failover/runner/collector.hpp>
#include <failover/store/run_import.hpp>
#include <failover/web/history_site.hpp>

#include "run_options.hpp"
#include "some_settings.hpp"

namespace failover {
namespace {

struct HistoryArguments {
    RunOptions options;
    fs::path folder;
    Strings urls;
    bool once = false;

    void add_to(CLI::App& command) {
        command.add_option("--config", options.file, "Take the keys from this file")->type_name("FILE");
        options.add_overrides_to(command);
    }

    Config config() const {
        return options.file.empty() ? Config::from_overrides(options.overrides)
                                    : Config::load(options.file, options.overrides);
    }
};

// Runs `work`, and says so once if it fails, however often it does.
class Chore {
public:
    void attempt(const std::function<void()>& work) {
        try {
            work();
            problem_.clear();
        } catch (const std::exception& error) {
            if (std::exchange(problem_, error.what()) != error.what()) {
                log::warning("the history cannot be updated for now: {}", problem_);
            }
        }
    }

private:
    std::string problem_;
};

int serve_history(const HistoryArguments& given) {
    const Interruption interruption;
    const Settings settings = settings_under(given.config(), {"http.", "output.dir"});
    const fs::path named = given.folder.empty() ? settings.path("output.dir") : given.folder;
    const fs::path file = fs::absolute(fs::is_regular_file(named) ? named : named / store_name);
    if (!fs::is_directory(file.parent_path())) {
        throw InputError(
            fmt::format("there is no history in {}; name the output.dir of your runs", named.string()));
    }
    if (settings.integer("http.port") < 0) {
        settings.reject("http.port", "`failover serve` needs a port");
    }
    Store store(file);
    Chore catching_up;
    catching_up.attempt([&] { catch_up(store); });
    const WebServer server(settings, "history",
                           [file](const WebRequest& request) { return answer_from_history(file, request); });
    while (sleep_for(1s, interruption.token())) {
        catching_up.attempt([&] { catch_up(store); });
    }
    return interruption.exit_status(0);
}

int collect_runs(const HistoryArguments& given) {
    const Interruption interruption;
    const std::stop_token stop = interruption.token();
    const Config config = given.config();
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
        Chore retention;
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

Subcommand serve_command(CLI::App& app) {
    const auto given = std::make_shared<HistoryArguments>();
    CLI::App* const parser = app.add_subcommand("serve", "Browse past runs, their tasks and trends");
    parser->add_option("DIR", given->folder, "Where failover.db is; by default output.dir");
    given->add_to(*parser);
    return {parser, [given] { return serve_history(*given); }};
}

Subcommand collect_command(CLI::App& app) {
    const auto given = std::make_shared<HistoryArguments>();
    CLI::App* const parser =
        app.add_subcommand("collect", "Gather other machines' runs, and alert when one goes silent");
    parser->add_option("URL", given->urls, "A campaign's live page, or `failover serve`")->required();
    parser->add_flag("--once", given->once, "Fetch what is new, and exit");
    given->add_to(*parser);
    return {parser, [given] { return collect_runs(*given); }};
}

}  // namespace failover
