#include <mutex>

#include <fmt/core.h>

#include <machine-failover/gateway/ssh_connection.hpp>
#include <machine-failover/gateway/ssh_road.hpp>

namespace failover {
namespace {

constexpr std::size_t most_idle_logins = 4;

fs::path known_hosts_file(const Settings& settings) {
    const char* const home = std::getenv("HOME");
    return settings.given("ssh.known.hosts") ? settings.path("ssh.known.hosts")
                                             : fs::path(home != nullptr ? home : "/") / ".ssh/known_hosts";
}

// Each request under way has a connection to itself, so a slow heal never delays a renewal.
class SshRoad final : public Road {
public:
    SshRoad(const Settings& settings, SshAddress address)
        : login_{std::move(address), settings.path("ssh.key"), known_hosts_file(settings)},
          command_(fmt::format(R"({}{} relay ssh "$SSH_CONNECTION")",
                               settings.flag("ssh.sudo") ? "sudo -n " : "",
                               shell_quote(settings.text("remote.program")))) {}

    CommandResult deliver(const RelayRequest& relayed, const std::stop_token& stop) override {
        std::unique_ptr<SshConnection> connection = take_idle();
        // The host may have rebooted since. Nothing has run yet, so it is safe to begin again.
        if (!connection || !connection->open_channel(2s)) {
            connection = std::make_unique<SshConnection>(login_, stop);
            if (!connection->open_channel(10s)) {
                throw std::runtime_error("the host accepts the login, but opens no session");
            }
        }
        CommandResult result =
            connection->run(command_, encode_relay_requests({{"", relayed}}), longest_relay, stop);
        const std::scoped_lock lock(mutex_);
        if (idle_.size() < most_idle_logins) {
            idle_.push_back(std::move(connection));
        }
        return result;
    }

private:
    std::unique_ptr<SshConnection> take_idle() {
        const std::scoped_lock lock(mutex_);
        std::unique_ptr<SshConnection> connection;
        if (!idle_.empty()) {
            connection = std::move(idle_.back());
            idle_.pop_back();
        }
        return connection;
    }

    SshLogin login_;
    std::string command_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<SshConnection>> idle_;
};

}  // namespace

std::unique_ptr<Road> make_ssh_road(const Settings& settings, SshAddress address) {
    return std::make_unique<SshRoad>(settings, std::move(address));
}

}  // namespace failover
