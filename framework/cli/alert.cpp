#include <iostream>

#include <failover/alert/alerter.hpp>
#include <failover/base/interruption.hpp>
#include <failover/record/run_card.hpp>

#include "run_options.hpp"
#include "some_settings.hpp"

namespace failover {
namespace {

int send_test_alert(const RunOptions& options) {
    const Interruption interruption;
    // One attempt tells whether a road works, unless the user asks for more.
    Strings overrides = options.overrides;
    overrides.insert(overrides.begin(), "alert.retries=0");
    const Config config = Config::load(options.file, overrides);
    Alerter alerter(config, settings_under(config, {"alert."}));
    if (alerter.roads().empty()) {
        throw InputError(options.file.string() + " sends no alerts: set alert.webhook.url or alert.smtp.url");
    }
    const std::string subject = "TEST: an alert from " + this_host();
    alerter.send(
        {subject,
         subject + "\nNothing has failed. `failover alert` sent this for " + options.file.string() + ".\n",
         {{"event", "test"}, {"host", this_host()}}});
    if (!alerter.finish(interruption.token()).empty()) {
        return interruption.exit_status(exit_status(Verdict::error));
    }
    std::cout << "the test was accepted by " << join(alerter.roads(), " and ")
              << "; see that it has arrived\n";
    return 0;
}

}  // namespace

Subcommand alert_command(CLI::App& app) {
    const auto options = std::make_shared<RunOptions>();
    CLI::App* const parser = app.add_subcommand("alert", "Send a test alert by each configured road");
    parser->add_option("FILE", options->file, "The configuration")->required();
    options->add_overrides_to(*parser);
    return {parser, [options] { return send_test_alert(*options); }};
}

}  // namespace failover
