// One logged-in SSH connection. It belongs to one thread at a time, and is of no use after it has thrown.
// Every failure is a std::runtime_error that names the cause.
#pragma once

#include <libssh2.h>

#include <failover/base/subprocess.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {

struct SshLogin {
    SshAddress address;
    fs::path key;  // empty: ask ssh-agent
    fs::path known_hosts;
    Duration timeout;
};

class SshConnection {
public:
    SshConnection(const SshLogin& login, const std::stop_token& stop);
    SshConnection(const SshConnection&) = delete;
    SshConnection& operator=(const SshConnection&) = delete;
    ~SshConnection();

    // Opens the channel for the next run(). False if the host no longer answers on this connection.
    bool open_channel(Duration timeout);
    CommandResult run(const std::string& command, std::string_view input, Duration timeout,
                      const std::stop_token& stop);

private:
    void greet(const SshLogin& login);
    void log_in_with_key(const SshLogin& login);
    void log_in_with_agent(const SshLogin& login);
    void hang_up() const;
    [[noreturn]] void fail(std::string_view doing) const;

    Descriptor socket_;
    std::unique_ptr<LIBSSH2_SESSION, int (*)(LIBSSH2_SESSION*)> session_;
    LIBSSH2_CHANNEL* channel_ = nullptr;  // owned by the session
};

}  // namespace failover
