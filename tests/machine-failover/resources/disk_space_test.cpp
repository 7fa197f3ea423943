#include <fmt/core.h>
#include <sys/mount.h>

#include "subject_test.hpp"

namespace failover {
namespace {

using DiskSpace = SubjectTest;
WITH_ANY_RIGHTS(DiskSpace);

TEST_P(DiskSpace, DiskFullRefusesAppendsAndLeavesNothing) {
    start_subject();
    const std::uintmax_t available = fs::space(dir).available;
    EXPECT_EQ(inject("a", "DiskFull")["errno"], "ENOSPC");
    EXPECT_EQ(fs::space(dir).available, 0);
    EXPECT_EQ(ask("write"), "ENOSPC");

    EXPECT_EQ(heal("a")["errno"], "none");
    EXPECT_EQ(fs::space(dir).available, available);
    EXPECT_EQ(ask("write"), "ok");
    EXPECT_EQ(std::distance(fs::directory_iterator(dir), {}), 1);
}

TEST_P(DiskSpace, DiskFullTakesTheSpaceThatAnotherGivesBack) {
    start_subject();
    inject("a", "DiskFull");
    inject("b", "DiskFull");
    heal("a");
    EXPECT_TRUE(wait_for([&] { return fs::space(dir).available == 0; }, 10s));
    EXPECT_EQ(ask("write"), "ENOSPC");
    node.kill_agent();
    EXPECT_EQ(
        run_program({.argv = {built_program("machine-failover"), "heal", "--config", node.config()}}).status,
        0);
    EXPECT_EQ(ask("write"), "ok");
}

TEST_P(DiskSpace, DiskFullRefusesToTakeMoreThanItsLimit) {
    start_subject();
    EXPECT_THAT(refusal("DiskFull", {{"limit", "8m"}}), HasSubstr("more than the limit of 8 MiB"));
    EXPECT_EQ(ask("write"), "ok");
}

TEST_P(DiskSpace, DiskBurnWritesToADiskAndSaysWhenThereIsNone) {
    start_subject();
    if (!is_real_root()) {
        EXPECT_THAT(obstacle("DiskBurn"), HasSubstr("tmpfs"));
        return;
    }
    EXPECT_THAT(refusal("DiskBurn", {{"size", "20m"}}), HasSubstr("more than half"));
    const auto stored = [&] {
        struct stat image{};
        check_errno(stat((node.dir / "state/volume.img").c_str(), &image), "stat");
        return image.st_blocks * 512;
    };
    const std::int64_t before = stored();
    const Instant start = Clock::now();
    inject("a", "DiskBurn", {{"size", "6m"}, {"rate", "16m"}});
    EXPECT_TRUE(wait_for([&] { return stored() - before >= 6 << 20; }, 20s));
    const std::int64_t written = heal("a")["disk_write_bytes"];
    EXPECT_GE(written, 6 << 20);
    EXPECT_LE(written, (since(start) / 1.0s * 16 + 2) * (1 << 20));
    EXPECT_THAT(agent_processes("helper"), IsEmpty());
}

using DiskGuards = SubjectTest;
WITH_CALLERS_RIGHTS(DiskGuards);

// Only the status is read, so that a broken guard fills nothing.
TEST_P(DiskGuards, SayWhichDirectoriesAreOutOfBounds) {
    fs::create_directory(node.dir / "small");
    check_errno(mount("test", (node.dir / "small").c_str(), "tmpfs", 0, "size=8m"), "mount");
    fs::create_directory(node.dir / "small/db");
    fs::create_directory(node.dir / "beside");
    node.start_agent(R"(<property name="state.dir" value="small/state"/>
        <service name="none" pidfile="p"/>
        <service name="missing" pidfile="p" dir="missing"/>
        <service name="shared" pidfile="p" dir="small/db"/>
        <service name="parent" pidfile="p" dir="small"/>
        <service name="beside" pidfile="p" dir="beside"/>)");
    const AgentStatus status = node.agent().status();
    EXPECT_THAT(status.obstacle("DiskSlow", "none"), HasSubstr("declares no dir"));
    EXPECT_THAT(status.obstacle("WipeData", "missing"), HasSubstr("No such file"));
    EXPECT_THAT(status.obstacle("DiskFull", "shared"), HasSubstr("state.dir"));
    EXPECT_THAT(status.obstacle("WipeData", "parent"), HasSubstr("the agent's own"));
    EXPECT_THAT(status.obstacle("PowerLoss"), HasSubstr("volume.dir"));

    struct stat root{}, beside{};
    stat("/", &root);
    stat(node.dir.c_str(), &beside);
    EXPECT_EQ(status.obstacle("DiskFull", "beside").find("host's root") != std::string::npos,
              root.st_dev == beside.st_dev);
}

}  // namespace
}  // namespace failover
