#include <fstream>
#include <future>

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "subject_test.hpp"

namespace failover {
namespace {

bool has_loop_device(const fs::path& image) {
    return std::ranges::any_of(fs::directory_iterator("/sys/block"), [&](const fs::path& device) {
        std::string backing;
        std::getline(std::ifstream(device / "loop/backing_file"), backing);
        return backing.ends_with(image.lexically_relative(fs::temp_directory_path()).string());
    });
}

using Volumes = SubjectTest;
WITH_ANY_RIGHTS(Volumes);

TEST_P(Volumes, HaveTheirSizeOutliveTheAgentAndLeaveNoDevice) {
    start_subject();
    EXPECT_NEAR(fs::space(dir).capacity, 28 << 20, 4 << 20);
    EXPECT_EQ(has_loop_device(node.dir / "state/volume.img"), is_real_root());
    node.kill_agent();
    EXPECT_EQ(ask("write"), "ok");
    node.restart_agent();
    EXPECT_EQ(fs::file_size(dir / "data"), 8192);
    EXPECT_EQ(obstacle("PowerLoss").find("real root") == std::string::npos, is_real_root());

    inject("a", "KillProcess");
    ASSERT_TRUE(wait_for([&] { return umount(volume.c_str()) == 0; }, 10s));
    EXPECT_TRUE(fs::is_empty(volume));
    EXPECT_TRUE(wait_for([&] { return !has_loop_device(node.dir / "state/volume.img"); }, 10s));
}

TEST_P(Volumes, NeverHideFiles) {
    fs::create_directory(volume);
    write_file(volume / "precious", "");
    EXPECT_THROW(start_subject(), std::runtime_error);
    EXPECT_THAT(read_file(node.dir / "agent.log"), HasSubstr("is not empty"));
}

class PowerLoss : public SubjectTest {
protected:
    void SetUp() override {
        if (!is_real_root()) {
            GTEST_SKIP() << "only real root may use a loop device";
        }
        start_subject();
        ask("write");
        check_errno(syncfs(open_file(volume, O_RDONLY).get()), "syncfs");
    }
};
WITH_CALLERS_RIGHTS(PowerLoss);

TEST_P(PowerLoss, DropsUnsyncedWritesAndKeepsSyncedOnes) {
    for (int round = 1; round <= 3; ++round) {
        const ProcessId before = process();
        for (const std::string request : {"write", "sync", "write", "write"}) {
            ASSERT_EQ(ask(request), "ok");
        }
        const std::string id = std::to_string(round);
        EXPECT_EQ(inject(id, "PowerLoss")["vanished_bytes"], 2 * 8192);
        EXPECT_FALSE(is_alive(before));
        EXPECT_EQ(read_file(dir / "data"), std::string((1UL + round) * 8192, 'x'));
        heal(id);
        ASSERT_TRUE(answers());
    }
}

TEST_P(PowerLoss, IsHarsherThanAKill) {
    ask("write");
    inject("kill", "KillProcess");
    EXPECT_EQ(fs::file_size(dir / "data"), 2 * 8192);
    inject("power", "PowerLoss");
    EXPECT_EQ(fs::file_size(dir / "data"), 8192);
    heal("kill");
    EXPECT_FALSE(node.service("db").running);
    heal("power");
    EXPECT_TRUE(answers());
}

TEST_P(PowerLoss, LeavesOtherDiskFaultsInForce) {
    inject("burn", "DiskBurn", {{"size", "1m"}, {"rate", "4m"}});
    inject("error", "DiskError", {{"operations", "sync"}});
    inject("full", "DiskFull");
    inject("power", "PowerLoss");
    heal("power");
    EXPECT_TRUE(wait_for([&] { return ask("sync") == "EIO"; }, 10s));
    EXPECT_TRUE(wait_for([&] { return ask("write") == "ENOSPC"; }, 10s));
    for (const HealedFault& healed : node.agent().heal_all()) {
        EXPECT_TRUE(healed.proof.proven) << healed.proof;
    }
    EXPECT_EQ(ask("write"), "ok");
    EXPECT_EQ(ask("sync"), "ok");
}

TEST_P(PowerLoss, HealsWhenTheAgentDiesWithTheVolumeShutDown) {
    Descriptor busy = open_file(dir / "data", O_RDONLY);
    auto request = std::async(std::launch::async, [&] { node.apply("a", "PowerLoss", {}, 1s); });
    ASSERT_TRUE(wait_for([&] { return fsync(busy.get()) < 0; }, 20s));
    node.kill_agent();
    busy.close();
    EXPECT_THROW(request.get(), AgentUnreachable);
    ASSERT_TRUE(answers());
    EXPECT_EQ(ask("first-byte"), "120");
    EXPECT_EQ(ask("write"), "ok");
}

}  // namespace
}  // namespace failover
