// One host with an SSH server and a ticking service, and a gateway to it.
#pragma once

#include <csignal>

#include <failover/base/privileges.hpp>
#include <tests/machine-failover/fleet/fleet.hpp>
#include <tests/machine-failover/support/ticker.hpp>

namespace failover {

class SshGateway : public ::testing::Test {
protected:
    void SetUp() override {
        if (!is_real_root()) {
            GTEST_SKIP() << "sshd needs real root";
        }
    }

    void start_host(const std::string& sshd_options = {}) {
        fleet.start_sshd(sshd_options);
        fleet.launch("db", host.inside({.argv = {"sh", "-c", ticker_script("db")}, .directory = host.dir}));
        ASSERT_TRUE(ticks(host, "db"));
    }

    // In the place of any earlier one. `elements` can replace any property.
    void start_gateway(const std::string& elements = {}, const std::string& user = "admin") {
        kill_gateway();
        gateway = &fleet.start_gateway(
            fleet.ssh_properties() + fleet.ssh_nodes(user) +
            R"(<service name="db" pidfile="${node.name}/db.pid" dir="${node.name}"/>)" + elements);
    }

    void kill_gateway() {
        if (gateway != nullptr) {
            gateway->signal(SIGKILL);
            gateway->wait(30s);
        }
    }

    Proof pause(const std::string& id, Duration lease = 60s) const {
        return n1.apply({id, "PauseProcess", lease, {{"service", "db"}}});
    }

    static std::string error_of(const std::function<void()>& call) {
        try {
            call();
        } catch (const AgentError& error) {
            return error.what();
        }
        return "no error";
    }

    std::string status_error() const {
        return error_of([this] { n1.status(); });
    }

    Fleet fleet{1};
    TestNode& host = fleet[0];
    const AgentClient n1{fleet.through_gateway("n1")};
    Subprocess* gateway = nullptr;
};

}  // namespace failover
