// Units, against a script in the place of systemctl and plain files in the place of cgroups. `./dev bench
// systemd` tries the same under a real systemd.
#include <set>

#include <fmt/core.h>
#include <sys/mount.h>

#include <failover/base/error.hpp>
#include <tests/machine-failover/support/ticker.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

// Each property is a file of that name.
constexpr const char* systemctl_stand_in = R"sh(#!/bin/sh
    echo "$*" >> systemctl.calls
    case $1 in
    show) cat "$3" 2>/dev/null || echo ;;
    reset-failed) : > starts ;;
    start) [ "$(wc -l < starts)" -lt "$(cat burst)" ] && setsid -f flock -o unit.lock sh unit.sh ;;
    stop) touch stopping; kill -TERM -"$(cat db.pid)"; flock unit.lock rm stopping ;;
    esac)sh";

// Runs the service as systemd would: again and again if Restart says so, until it has started too often.
constexpr const char* unit_stand_in = R"sh(
    while [ ! -e stopping ] && [ "$(wc -l < starts)" -lt "$(cat burst)" ]; do
        echo >> starts; echo active > ActiveState
        setsid sh -c 'echo $$ > pid.tmp; mv pid.tmp MainPID; exec sh db.sh' & wait
        echo 0 > MainPID; echo activating > ActiveState
        [ "$(cat Restart)" = always ] && sleep 0.1 || break
    done
    if [ -e stopping ]; then echo inactive; else echo failed; fi > ActiveState)sh";

class Unit : public testing::Test {
protected:
    void SetUp() override {
        check_errno(mount("tmpfs", "/sys/fs/cgroup", "tmpfs", 0, nullptr), "mount");
        write_file(node.dir / "systemctl", systemctl_stand_in, 0755);
        write_file(node.dir / "unit.sh", unit_stand_in);
        write_file(node.dir / "db.sh", ticker_script("db"));
        set("starts", "");
        set("burst", "5");
        set("Restart", "no");
        set("ControlGroup", "/system.slice/db.service");
        setenv("PATH", fmt::format("{}:{}", node.dir.string(), std::getenv("PATH")).c_str(), 1);
    }
    void TearDown() override { umount("/sys/fs/cgroup"); }

    void set(const std::string& property, const std::string& value) {
        write_file(node.dir / property, value);
    }
    bool is_in_state(const std::string& state) {
        return wait_for([&] { return trim(read_file(node.dir / "ActiveState")) == state; }, 20s);
    }
    void start(const std::string& attributes = {}) {
        node.start_agent(fmt::format(R"(<service name="db" unit="db.service" {}/>)", attributes));
        node.agent().start_service("db");
        ASSERT_TRUE(ticks(node, "db"));
    }
    // A process that is nobody's child, listed in `group` under /sys/fs/cgroup.
    ProcessId orphan_in(const fs::path& group) {
        Subprocess orphan(node.inside({.argv = {"sleep", "600"}}));
        orphan.detach();
        fs::create_directories("/sys/fs/cgroup" / group);
        write_file("/sys/fs/cgroup" / group / "cgroup.procs", fmt::format("{}\n", orphan.pid()));
        return identify_process(orphan.pid()).value();
    }
    Json inject(const std::string& id, const std::string& type, FaultParameters params = {}) {
        params["service"] = "db";
        const Proof proof = node.apply(id, type, params);
        EXPECT_TRUE(proof.proven) << proof;
        return proof.evidence;
    }
    Json heal(const std::string& id) {
        const Proof proof = node.agent().heal(id);
        EXPECT_TRUE(proof.proven) << proof;
        return proof.evidence;
    }

    Testbed bed;
    TestNode& node = bed[0];
};

TEST_F(Unit, FaultsHitEveryProcessOfItsCgroupInEachLayout) {
    start();
    const ProcessId neighbour = orphan_in("system.slice/other.service");
    for (const std::string layout : {"", "unified", "systemd"}) {
        const fs::path group = fs::path(layout) / "system.slice/db.service";
        const Processes orphans{orphan_in(group), orphan_in(group / "sub/group")};
        inject("pause" + layout, "PauseProcess");
        EXPECT_TRUE(std::ranges::all_of(orphans, is_stopped)) << layout;
        heal("pause" + layout);
        EXPECT_TRUE(std::ranges::none_of(orphans, is_stopped)) << layout;
        inject("end" + layout, layout.empty() ? "StopProcess" : "KillProcess",
               layout.empty() ? FaultParameters{{"grace", "300ms"}} : FaultParameters());
        EXPECT_TRUE(std::ranges::none_of(orphans, is_alive)) << layout;
        heal("end" + layout);
        EXPECT_TRUE(ticks(node, "db"));
    }
    EXPECT_TRUE(is_alive(neighbour));
}

TEST_F(Unit, AnActiveUnitWithoutAMainProcessRuns) {
    set("MainPID", "0");
    set("ActiveState", "active");
    const ProcessId server = orphan_in("system.slice/db.service");
    node.start_agent(R"(<service name="db" unit="db.service"/>)");
    EXPECT_EQ(node.service("db").pid, server.pid);
    EXPECT_EQ(inject("a", "KillProcess")["contact"], 1);
    EXPECT_FALSE(is_alive(server));
}

TEST_F(Unit, WhatAFailedUnitLeftBehindIsHitButDoesNotCountAsRunning) {
    set("MainPID", "0");
    set("ActiveState", "failed");
    const ProcessId leftover = orphan_in("system.slice/db.service");
    node.start_agent(R"(<service name="db" unit="db.service"/>)");
    EXPECT_FALSE(node.service("db").running);
    inject("a", "PauseProcess");
    EXPECT_TRUE(is_stopped(leftover));
    heal("a");
    node.agent().start_service("db");
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(Unit, TheRootCgroupIsNeverTakenForTheUnits) {
    set("ControlGroup", "/");
    const ProcessId stranger = orphan_in("");
    start();
    inject("a", "KillProcess");
    EXPECT_TRUE(is_alive(stranger));
}

TEST_F(Unit, AKillHoldsDownAUnitThatSystemdWouldRestart) {
    set("Restart", "always");
    start();
    inject("a", "KillProcess");
    EXPECT_FALSE(ticks(node, "db", 1s));
    EXPECT_FALSE(heal("a").contains("in_force_ms"));
    EXPECT_TRUE(ticks(node, "db"));
}

TEST_F(Unit, AUnitThatOthersDependOnIsNotStoppedAndReportsItsTrueTimeDown) {
    set("Restart", "always");
    set("RequiredBy,BoundBy,ConsistsOf,PropagatesStopTo", "web.service");
    start();
    inject("a", "KillProcess");
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_TRUE(heal("a").contains("in_force_ms"));
    EXPECT_THAT(read_file(node.dir / "systemctl.calls"), testing::Not(HasSubstr("stop --")));
}

TEST_F(Unit, ASupervisedUnitReportsItsFirstReturnAndNotALaterOne) {
    set("Restart", "always");
    start(R"(supervised="true")");
    const Instant began = Clock::now();
    inject("a", "KillProcess");
    ASSERT_TRUE(ticks(node, "db"));
    const Duration seen_down = since(began);
    // The helper that watches for the return leaves once it has noted it.
    ASSERT_TRUE(wait_for([&] { return node.hidden_processes("helper").empty(); }, 20s));
    sleep_for(300ms);
    EXPECT_EQ(inject("b", "RestartProcess")["after"]["started_by_agent"], true);
    EXPECT_LE(heal("a").at("in_force_ms"), seen_down.count());
}

TEST_F(Unit, ACrashLoopGoesOnPastTheStartLimit) {
    set("Restart", "always");
    set("burst", "2");
    for (const std::string supervised : {"false", "true"}) {
        start(fmt::format(R"(supervised="{}")", supervised));
        inject(supervised, "CrashLoop", {{"up", "100ms"}, {"down", "20ms"}});
        std::set<std::string> lives;
        EXPECT_TRUE(
            wait_for([&] { return lives.insert(read_file(node.dir / "db.pid")), lives.size() > 5; }, 60s));
        EXPECT_GE(heal(supervised)["contact"], 3);
        EXPECT_TRUE(ticks(node, "db"));
    }
}

TEST_F(Unit, ASupervisedUnitThatTrippedItsStartLimitIsResetAndStarted) {
    set("Restart", "always");
    set("burst", "1");
    start(R"(supervised="true")");
    const auto crash = [&] {
        node.shell("kill -KILL -$(cat db.pid)");
        ASSERT_TRUE(is_in_state("failed"));
    };
    crash();
    node.agent().start_service("db");
    ASSERT_TRUE(ticks(node, "db"));

    inject("a", "KillProcess");
    ASSERT_TRUE(ticks(node, "db"));
    crash();
    EXPECT_EQ(heal("a")["started_by_agent"], true);
    EXPECT_TRUE(ticks(node, "db"));
}

}  // namespace
}  // namespace failover
