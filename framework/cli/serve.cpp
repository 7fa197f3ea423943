#include <unistd.h>

#include <failover/base/interruption.hpp>
#include <failover/store/run_import.hpp>
#include <failover/web/history_site.hpp>

#include "history_chore.hpp"
#include "run_options.hpp"
#include "some_settings.hpp"

namespace failover {
namespace {

struct ServeArguments {
    RunOptions options;
    fs::path folder;
};

int serve_history(const ServeArguments& given) {
    const Interruption interruption;
    const Settings settings = settings_under(given.options.config(), {"http.", "output.dir"});
    const fs::path named = given.folder.empty() ? settings.path("output.dir") : given.folder;
    const fs::path file = fs::absolute(fs::is_regular_file(named) ? named : named / store_name);
    if (!fs::is_directory(file.parent_path())) {
        throw InputError(
            fmt::format("there is no history in {}; name the output.dir of your runs", named.string()));
    }
    // SQLite keeps its locks in a file beside the store, also for a reader.
    if (access(file.parent_path().c_str(), W_OK) != 0) {
        throw InputError(
            fmt::format("reading the history needs the right to write in {}; serve it as the user "
                        "who runs the campaigns",
                        file.parent_path().string()));
    }
    if (settings.integer("http.port") < 0) {
        settings.reject("http.port", "`failover serve` needs a port");
    }
    Store store(file);
    HistoryChore catching_up;
    catching_up.attempt([&] { catch_up(store); });
    const WebServer server(settings, "history",
                           [file](const WebRequest& request) { return answer_from_history(file, request); });
    while (sleep_for(1s, interruption.token())) {
        catching_up.attempt([&] { catch_up(store); });
    }
    return interruption.exit_status(0);
}

}  // namespace

Subcommand serve_command(CLI::App& app) {
    const auto given = std::make_shared<ServeArguments>();
    CLI::App* const parser = app.add_subcommand("serve", "Browse past runs, their tasks and trends");
    parser->add_option("DIR", given->folder, "Where failover.db is; by default output.dir");
    given->options.add_keys_to(*parser);
    return {parser, [given] { return serve_history(*given); }};
}

}  // namespace failover
