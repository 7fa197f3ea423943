// Three etcd members on hosts that outlive any campaign, and the roads to them.
#pragma once

#include <failover/base/privileges.hpp>
#include <tests/machine-failover/fleet/campaigns.hpp>

namespace failover {

constexpr const char* plain_etcd_service = R"(<service name="etcd" port="2379"/>)";
constexpr const char* long_pause = R"(<action type="PauseProcess" target="n1" duration="5m"/>)";

class RealHosts : public ::testing::Test {
protected:
    void SetUp() override { fleet.start_etcd(); }

    // Returns the campaign's side of it. `elements` go into each agent's file.
    std::string start_agents(const std::string& elements = {}, const std::string& scheme = "http") {
        for (std::size_t index = 0; index < fleet.size(); ++index) {
            fleet[index].start_agent(property("cluster.name", "staging") +
                                     fleet.etcd_service(fleet[index].name) + elements);
        }
        const auto road = [&](const TestNode& node) {
            return "agent=\"" + scheme + "://" + node.address + ":9982\"";
        };
        return property("agent.token.file", "token") + "<cluster>" + fleet.nodes(road) + plain_etcd_service +
               "</cluster>";
    }

    // ca.pem; server.pem and .key for every node and for loopback; client.pem and .key.
    void make_certificates() const {
        fleet.shell(R"(
            make() { name=$1; shift
                openssl req -x509 -newkey ed25519 -nodes -subj /CN=$name -keyout $name.key -out $name.pem "$@"; }
            make ca
            make client -CA ca.pem -CAkey ca.key
            make server -CA ca.pem -CAkey ca.key \
                -addext subjectAltName=IP:10.77.0.1,IP:10.77.0.2,IP:10.77.0.3,IP:127.0.0.1)");
    }

    std::string server_tls() const {
        return property("tls.cert", fleet.dir() / "server.pem") +
               property("tls.key", fleet.dir() / "server.key");
    }

    // Returns once a campaign of long_pause has paused n1.
    Subprocess& start_pausing(const fs::path& file) {
        Subprocess& campaign = fleet.launch("campaign", {.argv = {built_program("failover"), "run", file},
                                                         .environment = {{"TMPDIR", fleet.dir()}}});
        if (!wait_for([&] { return fleet.etcd_is_paused(0); }, 60s)) {
            throw std::runtime_error("n1 was not paused: " + read_file(fleet.dir() / "campaign.log"));
        }
        return campaign;
    }

    bool n1_resumes() {
        return wait_for([&] { return !fleet.etcd_is_paused(0); }, 30s);
    }

    void expect_refusal(const Strings& arguments, const std::string& message, int status = 3) const {
        const ProgramRun run = run_failover(arguments);
        EXPECT_EQ(run.status, status) << run;
        EXPECT_THAT(run.err + run.out, HasSubstr(message));
    }

    Fleet fleet{3};
};

class HostsBySsh : public RealHosts {
protected:
    void SetUp() override {
        if (!is_real_root()) {
            GTEST_SKIP() << "sshd needs real root";
        }
        RealHosts::SetUp();
        fleet.start_sshd();
    }

    fs::path ssh_campaign(const std::string& elements) {
        return write_campaign(fleet, fleet.ssh_properties() + "<cluster>" + fleet.ssh_nodes() +
                                         fleet.etcd_service() + "</cluster>" + elements);
    }

    // The processes in the test's namespaces whose first argument is `command`.
    static Processes running(const std::string& command) {
        Processes found = all_processes();
        std::erase_if(found, [&](const ProcessId& process) {
            const Strings arguments = split(command_line(process), '\0');
            return arguments.size() < 2 || arguments[1] != command;
        });
        return found;
    }

private:
    static std::string command_line(const ProcessId& process) {
        try {
            return read_file("/proc/" + std::to_string(process.pid) + "/cmdline");
        } catch (const InputError&) {
            return {};
        }
    }
};

}  // namespace failover
