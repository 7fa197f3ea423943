#include <failover/base/interruption.hpp>
#include <failover/run/controller.hpp>

#include "run_options.hpp"

namespace failover {

Subcommand campaign_command(CLI::App& app) {
    struct Arguments {
        RunRequest request;
        RunOptions options;
    };
    const auto given = std::make_shared<Arguments>();
    CLI::App* const parser = app.add_subcommand("run", "Run one campaign");
    parser->add_option("FILE", given->request.file, "The configuration")->required();
    parser->add_flag("--dry-run", given->request.dry_run, "Print the planned tasks, and inject nothing");
    given->options.add_to(*parser);
    given->options.add_labels_to(*parser);
    return {parser, [given] { return run_until_signal(given->request, given->options); }};
}

int run_until_signal(RunRequest request, const RunOptions& options) {
    const Interruption interruption;
    request.overrides.insert(request.overrides.end(), options.overrides.begin(), options.overrides.end());
    request.out = options.out;
    InputPinning inputs;
    return interruption.exit_status(run_campaign(registry_for(request.file, request.overrides), request,
                                                 inputs, {.abort = interruption.token()}));
}

}  // namespace failover
