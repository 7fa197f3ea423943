#include <fmt/core.h>

#include <machine-failover/gateway/agent_copy.hpp>
#include <machine-failover/gateway/libssh2_shell.hpp>
#include <machine-failover/gateway/ssh_road.hpp>
#include <machine-failover/ssh/openssh.hpp>

namespace failover {
namespace {

std::unique_ptr<SshShell> make_shell(const Settings& settings, SshAddress address) {
    if (wants_openssh(settings)) {
        return std::make_unique<OpenSsh>(settings, std::move(address));
    }
    return std::make_unique<Libssh2Shell>(settings, std::move(address));
}

class SshRoad final : public Road {
public:
    SshRoad(const Settings& settings, SshAddress address)
        : shell_(make_shell(settings, std::move(address))),
          agent_(settings, *shell_),
          sudo_(settings.flag("ssh.sudo") ? "sudo -n " : "") {}

    CommandResult deliver(const RelayRequest& relayed, const std::stop_token& stop) override {
        const auto attempt = [&] {
            return shell_->run(
                fmt::format(R"({}{} relay ssh "$SSH_CONNECTION")", sudo_, shell_quote(agent_.program(stop))),
                encode_relay_requests({{"", relayed}}), longest_relay, stop);
        };
        const CommandResult result = attempt();
        // The program has been removed meanwhile. Nothing ran, so it is safe to begin again.
        const bool missing = result.status == 127 ||
                             (result.status == 1 && result.output.find("not found") != std::string::npos);
        return missing && agent_.forget() ? attempt() : result;
    }

    bool remove_copies(const std::stop_token& stop) override { return agent_.remove(stop); }

private:
    std::unique_ptr<SshShell> shell_;
    AgentCopy agent_;
    std::string sudo_;
};

}  // namespace

std::unique_ptr<Road> make_ssh_road(const Settings& settings, SshAddress address) {
    return std::make_unique<SshRoad>(settings, std::move(address));
}

}  // namespace failover
