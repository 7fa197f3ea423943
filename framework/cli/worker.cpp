#include <failover/base/pinned_inputs.hpp>
#include <failover/run/worker.hpp>

#include "commands.hpp"

namespace failover {

Subcommand worker_command(CLI::App& app) {
    const auto job = std::make_shared<std::string>();
    // The empty group hides it: only `failover` itself calls it.
    CLI::App* const parser = app.add_subcommand("worker")->group("");
    parser->add_option("JOB", *job)->required();
    return {parser, [job] {
                const Job given = decode_job(*job);
                if (!given.inputs.empty()) {
                    adopt_pinned_inputs(given.inputs);
                }
                work(registry_for(given.file, given.overrides), given);
                return 0;
            }};
}

}  // namespace failover
