#include <csignal>

#include <sys/ptrace.h>

#include "subject_test.hpp"

namespace failover {
namespace {

using FileCalls = SubjectTest;
WITH_ANY_RIGHTS(FileCalls);

TEST_P(FileCalls, DiskSlowDelaysWritesAndSyncsOnAnOpenFile) {
    start_subject();
    EXPECT_GE(inject("a", "DiskSlow", {{"delay", "150ms"}})["latency_ms"], 150);
    EXPECT_GE(time_to("write"), 150ms);
    EXPECT_GE(time_to("sync"), 150ms);
    EXPECT_EQ(ask("first-byte"), "120");
    EXPECT_EQ(ask("write-elsewhere"), "ok");

    const Json healed = heal("a");
    EXPECT_EQ(healed["calls_affected"], 2);
    EXPECT_EQ(healed["threads_traced"], 0);
    EXPECT_TRUE(wait_for([&] { return time_to("write") < 50ms; }, 10s));
    EXPECT_TRUE(wait_for([] { return agent_processes("tracer").empty(); }, 10s));
}

TEST_P(FileCalls, DiskErrorFailsCallsWithoutRunningThem) {
    start_subject();
    EXPECT_EQ(inject("a", "DiskError")["errno"], "EIO");
    for (const std::string request : {"write", "sync", "write-in-thread", "write-in-child"}) {
        EXPECT_EQ(ask(request), "EIO") << request;
    }
    EXPECT_EQ(ask("first-byte"), "nothing");
    EXPECT_EQ(ask("write-elsewhere"), "ok");

    EXPECT_EQ(heal("a")["calls_affected"], 4);
    EXPECT_EQ(ask("write"), "ok");
    EXPECT_EQ(fs::file_size(dir / "data"), 8192);
}

TEST_P(FileCalls, DiskErrorTakesAShareOfTheChosenCalls) {
    start_subject();
    inject("a", "DiskError", {{"operations", "read"}, {"errno", "EDQUOT"}, {"percent", "30"}});
    int failed = 0;
    for (int call = 0; call < 300; ++call) {
        failed += ask("first-byte") == "EDQUOT" ? 1 : 0;
    }
    EXPECT_NEAR(failed, 90, 48);  // six standard deviations
    EXPECT_EQ(ask("write"), "ok");
    EXPECT_EQ(heal("a")["calls_affected"], failed);
}

TEST_P(FileCalls, DiskReadOnlyRefusesEveryChange) {
    start_subject();
    const Strings changes{"write", "create", "rename", "delete", "mkdir"};
    EXPECT_EQ(inject("a", "DiskReadOnly")["errno"], "EROFS");
    for (const std::string& request : changes) {
        EXPECT_EQ(ask(request), "EROFS") << request;
    }
    EXPECT_EQ(ask("open-to-read"), "ok");
    EXPECT_EQ(ask("write-elsewhere"), "ok");

    heal("a");
    for (const std::string& request : changes) {
        EXPECT_EQ(ask(request), "ok") << request;
    }
}

TEST_P(FileCalls, OverlappingFaultsHealOneByOne) {
    start_subject();
    inject("slow", "DiskSlow", {{"delay", "100ms"}});
    inject("error", "DiskError", {{"operations", "sync"}});
    inject("frozen", "DiskReadOnly");
    EXPECT_EQ(ask("write"), "EROFS");
    heal("frozen");
    EXPECT_GE(time_to("write"), 100ms);
    heal("slow");
    EXPECT_EQ(ask("sync"), "EIO");
    heal("error");
    EXPECT_EQ(ask("sync"), "ok");
}

TEST_P(FileCalls, HealingStartsAServiceThatTheFaultMadeExit) {
    start_subject("fragile");
    inject("a", "DiskError");
    EXPECT_EQ(ask("write"), "EIO");
    ASSERT_TRUE(wait_for([&] { return !node.service("db").running; }, 10s));
    EXPECT_EQ(heal("a")["service_exited"], true);
    EXPECT_TRUE(answers());
}

using Tracing = SubjectTest;
WITH_CALLERS_RIGHTS(Tracing);

TEST_P(Tracing, FollowsTheServiceThroughARestartAndLeavesItDownForAnotherFault) {
    start_subject();
    inject("error", "DiskError", {{"operations", "sync"}});
    inject("restart", "RestartProcess");
    EXPECT_TRUE(wait_for([&] { return ask("sync") == "EIO"; }, 10s));
    inject("kill", "KillProcess");
    heal("error");
    EXPECT_FALSE(node.service("db").running);
}

TEST_P(Tracing, OutlivesTheAgentButNotTheLease) {
    start_subject();
    inject("a", "DiskError");
    node.agent().renew("a", 2500ms);
    node.kill_agent();
    for (const ProcessId& watchdog : agent_processes("watchdog")) {
        send_signal(watchdog, SIGKILL);
    }
    EXPECT_EQ(ask("write"), "EIO");
    EXPECT_TRUE(wait_for([&] { return ask("write") == "ok"; }, 20s));
}

TEST_P(Tracing, AKilledTracerLetsAHeldCallFinish) {
    start_subject();
    inject("a", "DiskSlow", {{"delay", "500ms"}});
    EXPECT_EQ(ask("write", 100ms), "no answer");
    send_signal(agent_processes("tracer").at(0), SIGKILL);
    EXPECT_EQ(ask("first-byte"), "120");
    heal("a");
}

TEST_P(Tracing, HealingEndsAStuckTracer) {
    start_subject();
    inject("a", "DiskError");
    send_signal(agent_processes("tracer").at(0), SIGSTOP);
    heal("a");
    EXPECT_EQ(ask("write"), "ok");
}

TEST_P(Tracing, RefusesAServiceThatADebuggerHolds) {
    start_subject();
    check_errno(ptrace(PTRACE_SEIZE, process().pid, nullptr, nullptr), "ptrace");
    EXPECT_THAT(refusal("DiskSlow"), HasSubstr("debugger"));
    EXPECT_THAT(node.agent().list(), IsEmpty());
}

TEST_P(Tracing, FindsTheDirectoryUnderAnotherNameInAContainer) {
    fs::create_directory(node.dir / "outside");
    fs::create_directory(node.dir / "inside");
    node.start_agent(R"(<service name="db" dir="outside" pidfile="db.pid"/>)");
    const std::string script = "mount --bind outside inside && cd inside && " + subject_script();
    const Subprocess container(
        node.inside({.argv = {"unshare", "--mount", "sh", "-c", script}, .directory = node.dir}));
    write_file(node.dir / "db.pid", std::to_string(container.pid()));
    ASSERT_TRUE(answers());

    inject("a", "DiskReadOnly");
    EXPECT_EQ(ask("write"), "EROFS");
    EXPECT_EQ(ask("mkdir"), "EROFS");
    heal("a");
    EXPECT_EQ(ask("write"), "ok");
}

TEST_P(Tracing, RefusesBadParameters) {
    start_subject();
    EXPECT_THAT(refusal("DiskSlow", {{"delay", "1h"}}), HasSubstr("400"));
    EXPECT_THAT(refusal("DiskSlow", {{"operations", ","}}), HasSubstr("at least one"));
    EXPECT_THAT(refusal("DiskError", {{"operations", "wirte"}}), HasSubstr("write"));
    EXPECT_THAT(refusal("DiskError", {{"percent", "0"}}), HasSubstr("400"));
    EXPECT_THAT(refusal("CpuThrottle", {{"percent", "100"}}), HasSubstr("400"));
}

}  // namespace
}  // namespace failover
