#include <csignal>

#include <fmt/core.h>

#include <failover/base/parallel.hpp>
#include <tests/machine-failover/fleet/campaigns.hpp>
#include <tests/machine-failover/support/ticker.hpp>

namespace failover {
namespace {

std::string salt_program(const std::string& name) {
    const char* const cache = std::getenv("FAILOVER_CACHE");
    const fs::path root = cache != nullptr ? cache : fs::path(std::getenv("HOME")) / ".cache/failover";
    return root / "salt/bin" / name;
}

// A master beside the controller and a minion on each node, all of whose files are in the fleet's folder.
class SaltFleet : public Fleet {
public:
    explicit SaltFleet(int nodes) : Fleet(nodes) {
        write_config(dir() / "salt", "master",
                     fmt::format("interface: {}\nauto_accept: True\nworker_threads: 3\n", Testbed::address));
        launch("salt-master", {.argv = {salt_program("salt-master"), "-c", dir() / "salt"}});
        for (std::size_t index = 0; index < size(); ++index) {
            const TestNode& node = (*this)[index];
            write_config(node.dir / "salt", "minion",
                         fmt::format("master: {}\nid: {}.example\nacceptance_wait_time: 1\nlog_level: info\n",
                                     Testbed::address, node.name));
            minions.push_back(&launch_on_host(
                index, "minion",
                fmt::format("exec {} -c \"$PWD/salt\"", shell_quote(salt_program("salt-minion")))));
        }
        for (std::size_t index = 0; index < size(); ++index) {
            const fs::path log = (*this)[index].dir / "minion.log";
            if (!wait_for([&] { return read_file(log).find("ready to receive") != std::string::npos; },
                          150s)) {
                throw std::runtime_error("Salt did not start: " + tail_file(log, 10) +
                                         tail_file(dir() / "salt-master.log", 10));
            }
        }
    }

    std::string salt_properties() const {
        return property("salt.program", salt_program("salt")) + property("salt.config.dir", dir() / "salt");
    }

    std::string salt_nodes() {
        return nodes([](const TestNode& node) { return fmt::format("salt=\"{}.example\"", node.name); });
    }

    std::vector<Subprocess*> minions;

private:
    static void write_config(const fs::path& folder, const std::string& role, const std::string& lines) {
        fs::create_directory(folder);
        write_file(folder / role, fmt::format("{}root_dir: {}\nkeysize: 2048\nenable_fqdns_grains: False\n",
                                              lines, folder.string()));
    }
};

std::string error_of(const AgentClient& agent) {
    try {
        agent.status({120s});
    } catch (const AgentError& error) {
        return error.what();
    }
    return "no error";
}

TEST(Salt, ACampaignPasses) {
    SaltFleet fleet(3);
    fleet.start_etcd();
    const fs::path file = write_campaign(fleet, fleet.salt_properties() + "<cluster>" + fleet.salt_nodes() +
                                                    fleet.etcd_service() + "</cluster>" +
                                                    property("action.lease", "30s") + isolate_then_kill);
    const ProgramRun doctor = run_failover({"doctor", file});
    EXPECT_EQ(doctor.status, 0) << doctor;
    expect_campaign_to_pass(file);
    const ProgramRun heal = run_failover({"heal", file});
    EXPECT_EQ(heal.status, 0) << heal;
}

// One test, because Salt takes long to start.
TEST(Salt, AGatewayRelaysAndExplains) {
    SaltFleet fleet(2);
    TestNode& host = fleet[0];
    fleet.launch("db", host.inside({.argv = {"sh", "-c", ticker_script("db")}, .directory = host.dir}));
    Subprocess& gateway = fleet.start_gateway(fleet.salt_properties() + fleet.salt_nodes() +
                                              R"(<node name="n9" salt="stranger"/>)" +
                                              R"(<service name="db" nodes="n1" pidfile="n1/db.pid"/>)");
    const AgentClient n1(fleet.through_gateway("n1"));
    const AgentClient n2(fleet.through_gateway("n2"));

    const std::vector<const AgentClient*> both{&n1, &n2};
    EXPECT_THAT(map_in_parallel(both, [](const AgentClient* agent) { return agent->status().node; }),
                ElementsAre("n1", "n2"));

    const std::string text = "'\"; $(false) `false`\\n\n{{ 1 + 1 }}";
    n2.claim(text, 120s);
    EXPECT_EQ(n2.status().claimed_by, text) << "a request stays data";

    ASSERT_TRUE(n1.apply({"down", "NetworkDown", 120s}).proven);
    EXPECT_EQ(n1.list().at(0).type, "NetworkDown") << "it spares Salt's ports";
    EXPECT_TRUE(n1.heal("down").proven);

    EXPECT_THAT(error_of(AgentClient(fleet.through_gateway("n9"))), HasSubstr("salt stranger: "));
    fs::remove(fleet[1].dir / "bin/machine-failover");
    EXPECT_THAT(error_of(n2), HasSubstr("machine-failover is not installed on the host"));
    kill(-fleet.minions[1]->pid(), SIGKILL);
    EXPECT_THAT(error_of(n2), HasSubstr("salt n2.example: Minion did not return"));

    ASSERT_TRUE(n1.apply({"pause", "PauseProcess", 10s, {{"service", "db"}}}).proven);
    gateway.signal(SIGKILL);
    kill(-fleet.minions[0]->pid(), SIGKILL);
    EXPECT_TRUE(stands_still(host, "db"));
    EXPECT_TRUE(ticks(host, "db", 60s)) << "the lease holds without gateway and minion";
}

}  // namespace
}  // namespace failover
