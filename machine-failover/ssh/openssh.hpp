// Logs in with the system's `ssh`, so that the user's own configuration, keys and jump hosts apply.
#pragma once

#include <machine-failover/protocol/gateway.hpp>
#include <machine-failover/ssh/shell.hpp>

namespace failover {

// All commands share one connection, which ends with the object, or a minute after its last use.
class OpenSsh final : public SshShell {
public:
    // Connects to nothing yet. `settings` has the gateway's keys. Throws InputError if there is no `ssh`.
    OpenSsh(const Settings& settings, SshAddress address);
    OpenSsh(const OpenSsh&) = delete;
    OpenSsh& operator=(const OpenSsh&) = delete;
    ~OpenSsh() override;

    CommandResult run(const std::string& line, std::string_view input, Duration timeout,
                      const std::stop_token& stop) override;

private:
    // The file, or a copy in memory if OpenSSH would refuse it for its line ends, byte-order mark or mode.
    fs::path acceptable(const fs::path& file, bool is_secret);
    // OpenSSH keeps the first value of an option, so `first` outranks the usual ones.
    Command command(const Strings& first, const std::string& line) const;

    TempDir sockets_;
    Descriptor socket_folder_;  // gives it a name that is short enough for a socket's address
    SshAddress address_;
    fs::path key_;
    std::vector<Descriptor> copies_;
    Strings options_;
};

// What ssh.client says.
bool wants_openssh(const Settings& settings);

}  // namespace failover
