// A service's port: whether it is open, and who still serves it after a fault.
#include <fmt/core.h>

#include <tests/machine-failover/support/testbed.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

// `listen.py NAME tcp|udp ADDRESS [child|orphan|PROGRAM-NAME]` opens port 7000 and then writes NAME.pid. With
// `child` the file names a child that shares the socket, and with `orphan` a grandchild shares it.
constexpr const char* listener_script = R"(
import os, socket, sys, time
name, protocol, address, manner = (sys.argv[1:] + [""])[:4]
family = socket.AF_INET6 if ":" in address else socket.AF_INET
server = socket.socket(family, socket.SOCK_STREAM if protocol == "tcp" else socket.SOCK_DGRAM)
server.bind((address, 7000))
if protocol == "tcp":
    server.listen()
if manner == "child":
    if os.fork():
        time.sleep(600)
elif manner == "orphan":
    if not os.fork():
        os._exit(0) if os.fork() else time.sleep(600)
    os.wait()
elif manner:
    open("/proc/self/comm", "w").write(manner)
with open(name + ".tmp", "w") as file:
    file.write(str(os.getpid()))
os.rename(name + ".tmp", name + ".pid")
time.sleep(600)
)";

class ServicePort : public testing::Test {
protected:
    void SetUp() override { write_file(node.dir / "listen.py", listener_script); }

    // Returns the number in NAME.pid.
    std::string launch(const std::string& name, const std::string& script) {
        const fs::path pidfile = node.dir / (name + ".pid");
        fs::remove(pidfile);
        Subprocess(node.inside({.argv = {"sh", "-c", script}, .directory = node.dir})).detach();
        EXPECT_TRUE(wait_for([&] { return fs::exists(pidfile); }, 30s)) << script;
        return std::string(trim(read_file(pidfile)));
    }
    std::string listen(const std::string& name, const std::string& arguments) {
        return launch(name, fmt::format("exec python3 listen.py {} {}", name, arguments));
    }
    void launch_wrapper() { launch("db", "echo $$ > db.tmp; mv db.tmp db.pid; exec sleep 600"); }
    void declare(const std::string& lookup = R"(pidfile="db.pid")", const std::string& more = {}) {
        node.start_agent(fmt::format(R"(<service name="db" port="7000" {}>
            <start>echo $$ > db.tmp; mv db.tmp db.pid; exec sleep 600</start></service>{})",
                                     lookup, more));
    }
    // Applies and heals it, and returns why it was not proven.
    std::string reason_against(const std::string& type) {
        const std::string id = std::to_string(++faults);
        const Proof proof = node.apply(id, type, {{"service", "db"}});
        EXPECT_TRUE(node.agent().heal(id).proven);
        EXPECT_EQ(proof.proven, !proof.evidence.contains("reason"));
        return proof.evidence.value("reason", "");
    }
    void expect_all_proven() {
        for (const char* type : {"PauseProcess", "KillProcess"}) {
            EXPECT_EQ(reason_against(type), "") << type;
        }
    }

    Testbed bed;
    TestNode& node = bed[0];
    int faults = 0;
};

TEST_F(ServicePort, StatusSaysWhetherItIsOpenAndHowLongTheServiceHasRun) {
    const Instant began = Clock::now();
    launch_wrapper();
    declare(R"(pidfile="db.pid")",
            R"(<service name="portless" pidfile="db.pid"/><service name="dead" pidfile="none"/>)");
    sleep_for(100ms);
    const ServiceStatus status = node.service("db");
    EXPECT_EQ(status.listening, false);
    EXPECT_GE(status.uptime.value(), 100ms);
    EXPECT_LE(status.uptime.value(), since(began) + 20ms);
    EXPECT_EQ(node.service("portless").listening, std::nullopt);
    EXPECT_EQ(node.service("dead").uptime, std::nullopt);
    for (const char* socket : {"tcp 127.0.0.1", "tcp ::", "udp 0.0.0.0", "udp ::1"}) {
        const std::string pid = listen("server", socket);
        EXPECT_EQ(node.service("db").listening, true) << socket;
        node.shell("kill " + pid);
        EXPECT_TRUE(wait_for([&] { return node.service("db").listening == false; }, 20s)) << socket;
    }
}

TEST_F(ServicePort, AContainersPortIsLookedForInItsOwnNamespace) {
    declare(R"(pid.command="cat db.pid")");
    EXPECT_EQ(node.service("db").listening, std::nullopt);
    launch("db", "exec unshare --net python3 listen.py db tcp 0.0.0.0");
    EXPECT_EQ(node.service("db").listening, true);
    listen("stranger", "tcp 0.0.0.0");
    expect_all_proven();
}

TEST_F(ServicePort, AFaultThatMissesTheServerIsNotProvenAndNamesIt) {
    const std::string server = listen("server", "tcp 127.0.0.1 the-server");
    launch_wrapper();
    for (const char* lookup : {R"(pidfile="db.pid")", R"(pid.command="cat db.pid")"}) {
        declare(lookup);
        for (const char* type : {"PauseProcess", "KillProcess", "StopProcess", "RestartProcess"}) {
            EXPECT_THAT(reason_against(type),
                        HasSubstr(fmt::format("process {} (the-server) still serves port 7000", server)));
        }
    }
}

TEST_F(ServicePort, AManagedServiceIsCheckedToo) {
    listen("server", "udp 0.0.0.0 the-server");
    node.start_agent(R"(<service name="db" port="7000"><run>exec sleep 600</run></service>)");
    node.agent().start_service("db");
    EXPECT_THAT(reason_against("KillProcess"), HasSubstr("the-server"));
}

TEST_F(ServicePort, AnOrphanThatSharesTheServicesSocketIsAMissedServer) {
    listen("db", "tcp 0.0.0.0 orphan");
    declare();
    EXPECT_THAT(reason_against("PauseProcess"), HasSubstr("still serves"));
    EXPECT_THAT(reason_against("KillProcess"), HasSubstr("still serves"));
}

TEST_F(ServicePort, AListenerOnAnotherAddressIsNoMissedServerEvenWhileTheServiceStarts) {
    listen("stranger", "tcp 127.0.0.2");
    listen("db", "tcp 127.0.0.1");
    declare();
    expect_all_proven();
    // Its new process has not opened the port.
    expect_all_proven();
}

TEST_F(ServicePort, AnotherDeclaredServiceOnTheSamePortIsNoMissedServer) {
    listen("other", "tcp 127.0.0.2");
    launch_wrapper();
    declare(R"(pidfile="db.pid")", R"(<service name="other" port="7000" pidfile="other.pid"/>)");
    expect_all_proven();
}

TEST_F(ServicePort, ASupervisorThatPassedItsSocketOnIsNoMissedServer) {
    listen("db", "tcp 0.0.0.0 child");
    declare();
    expect_all_proven();
}

TEST_F(ServicePort, AContainerRuntimesProxyIsNoMissedServer) {
    listen("proxy", "tcp 0.0.0.0 docker-proxy");
    launch_wrapper();
    declare();
    expect_all_proven();
}

TEST_F(ServicePort, AKillThatHitsATwinOfTheServerIsNotTakenForItsRestart) {
    const std::string twin = launch("twin", "echo $$ > twin.tmp; mv twin.tmp twin.pid; exec sleep 600");
    const std::string server = listen("db", "tcp 0.0.0.0");
    sleep_for(100ms);
    declare(
        fmt::format(R"(pid.command="test -e /proc/{0}/exe &amp;&amp; echo {0} || echo {1}")", twin, server));
    EXPECT_THAT(reason_against("KillProcess"), HasSubstr("process " + server));
}

}  // namespace
}  // namespace failover
