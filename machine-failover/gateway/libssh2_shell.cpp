#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <machine-failover/gateway/libssh2_shell.hpp>

namespace failover {
namespace {

constexpr std::size_t most_idle_logins = 4;

fs::path known_hosts_file(const Settings& settings) {
    const char* const home = std::getenv("HOME");
    return settings.given("ssh.known.hosts") ? settings.path("ssh.known.hosts")
                                             : fs::path(home != nullptr ? home : "/") / ".ssh/known_hosts";
}

}  // namespace

Libssh2Shell::Libssh2Shell(const Settings& settings, SshAddress address)
    : login_{std::move(address), settings.path("ssh.key"), known_hosts_file(settings),
             settings.duration("ssh.login.timeout")} {
    if (login_.address.user.empty() || settings.given("ssh.config")) {
        throw InputError(
            fmt::format("ssh.config, and a host without a user, need OpenSSH for {}: install "
                        "openssh-client, and do not set ssh.client to libssh2",
                        login_.address.host));
    }
}

CommandResult Libssh2Shell::run(const std::string& line, std::string_view input, Duration timeout,
                                const std::stop_token& stop) {
    std::unique_ptr<SshConnection> connection = take_idle();
    // The host may have rebooted since. Nothing has run yet, so it is safe to begin again.
    if (!connection || !connection->open_channel(2s)) {
        connection = std::make_unique<SshConnection>(login_, stop);
        if (!connection->open_channel(login_.timeout)) {
            throw std::runtime_error("the host accepts the login, but opens no session");
        }
    }
    CommandResult result = connection->run(line, input, timeout, stop);
    const std::scoped_lock lock(mutex_);
    if (idle_.size() < most_idle_logins) {
        idle_.push_back(std::move(connection));
    }
    return result;
}

std::unique_ptr<SshConnection> Libssh2Shell::take_idle() {
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<SshConnection> connection;
    if (!idle_.empty()) {
        connection = std::move(idle_.back());
        idle_.pop_back();
    }
    return connection;
}

}  // namespace failover
