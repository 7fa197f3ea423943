#include <machine-failover/host/runner.hpp>

namespace failover {

CommandResult run_service_script(const ServiceScripts& scripts, const std::string& script, Duration timeout) {
    Command command = shell_command(script);
    command.directory = scripts.start.directory;
    command.unprivileged = scripts.start.unprivileged;
    return run_command(std::move(command), timeout);
}

}  // namespace failover
