#include <fmt/core.h>

#include <failover/base/log.hpp>
#include <failover/containers/cli_tool.hpp>
#include <failover/report/progress.hpp>
#include <failover/run/setup.hpp>

#include "run_options.hpp"

namespace failover {
namespace {

int validate_as(const RunOptions& options) {
    const Registry registry = registry_for(options.file, options.overrides);
    EventPrinter warnings;
    const Setup setup(registry, options.file, options.overrides, warnings);
    setup.validate();
    const Topology& topology = setup.context.topology;
    std::cout << fmt::format("{} is valid: {} and {}{}\n", options.file.string(),
                             counted(std::ssize(topology.nodes), "node"),
                             counted(std::ssize(topology.services), "service"),
                             topology.traits.disposable ? " in a " + topology.kind : "");
    return 0;
}

// A file can be checked where its cluster is out of reach, as in a pull request's job.
int validate(RunOptions options) {
    try {
        return validate_as(options);
    } catch (const ClusterUnreachable& error) {
        log::warning("{}; so the cluster's nodes are assumed", error.what());
        options.overrides.emplace_back("cluster.assumed=true");
        return validate_as(options);
    }
}

}  // namespace

Subcommand validate_command(CLI::App& app) {
    const auto options = std::make_shared<RunOptions>();
    CLI::App* const parser =
        app.add_subcommand("validate", "Check a configuration without changing any cluster");
    parser->add_option("FILE", options->file, "The configuration")->required();
    options->add_overrides_to(*parser);
    return {parser, [options] { return validate(*options); }};
}

}  // namespace failover
