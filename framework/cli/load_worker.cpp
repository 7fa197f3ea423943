#include <failover/load/plan/plan.hpp>
#include <failover/load/workers/worker.hpp>

#include "commands.hpp"

namespace failover {

Subcommand load_worker_command(CLI::App& app) {
    const auto listen = std::make_shared<load::Address>();
    // An empty group keeps it out of the help: only a controller starts it.
    CLI::App* const command = app.add_subcommand("load-worker", "Send a controller's load")->group("");
    command->add_option("--listen", listen->host, "Wait at this address, and not on standard input");
    command->add_option("--port", listen->port, "With --listen; by default a free one");
    return {command, [listen] {
                listen->host.empty() ? load::work_over_stdio()
                                     : load::work_over_tcp(listen->host, listen->port);
                return 0;
            }};
}

}  // namespace failover
