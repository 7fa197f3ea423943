// Logs in with libssh2, which needs no `ssh` and reads no configuration.
#pragma once

#include <mutex>

#include <machine-failover/gateway/ssh_connection.hpp>
#include <machine-failover/ssh/shell.hpp>

namespace failover {

// Each command under way has a connection to itself, so a slow heal never delays a renewal.
class Libssh2Shell final : public SshShell {
public:
    // Connects to nothing yet. `settings` has the gateway's keys. Throws InputError.
    Libssh2Shell(const Settings& settings, SshAddress address);

    CommandResult run(const std::string& line, std::string_view input, Duration timeout,
                      const std::stop_token& stop) override;

private:
    std::unique_ptr<SshConnection> take_idle();

    SshLogin login_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<SshConnection>> idle_;
};

}  // namespace failover
