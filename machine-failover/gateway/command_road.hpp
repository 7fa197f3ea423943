// Carries requests through any command that runs its arguments on the host, such as `docker exec -i NAME`.
#pragma once

#include <fcntl.h>

#include <machine-failover/gateway/road.hpp>

namespace failover {

// Thread-safe. It starts the command anew for each request.
class CommandRoad final : public Road {
public:
    // `prefix` is a line for `sh`, to which the relay's own arguments are added.
    CommandRoad(const std::string& prefix, const std::string& program)
        : line_(prefix + ' ' + shell_quote(program) + " relay command") {}

    CommandResult deliver(const RelayRequest& relayed, const std::stop_token& stop) override {
        const TempDir scratch;
        write_file(scratch / "request", encode_relay_requests({{"", relayed}}), 0600);
        const Descriptor input = open_file(scratch / "request", O_RDONLY);
        Command command = shell_command(line_);
        command.input = input.get();
        return run_command(std::move(command), longest_relay, stop);
    }

private:
    std::string line_;
};

}  // namespace failover
