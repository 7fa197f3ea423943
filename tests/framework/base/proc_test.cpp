#include <csignal>

#include <unistd.h>

#include <failover/base/proc.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

TEST(Proc, FollowsAProcessFromRunningToZombie) {
    Subprocess child({.argv = {"sleep", "600"}});
    const ProcessId process = identify_process(child.pid()).value();
    EXPECT_FALSE(is_stopped(process));
    EXPECT_EQ(process_owner(process), getuid());
    EXPECT_TRUE(send_signal(process, SIGSTOP));
    EXPECT_TRUE(wait_for([&] { return is_stopped(process); }, 20s));
    EXPECT_TRUE(send_signal(process, SIGKILL));
    ASSERT_TRUE(child.wait(20s));
    EXPECT_FALSE(is_alive(process));
    EXPECT_FALSE(is_stopped(process));
    EXPECT_FALSE(send_signal(process, SIGKILL));
}

TEST(Proc, NeverMistakesALaterOwnerOfThePid) {
    Subprocess child({.argv = {"sleep", "600"}});
    ProcessId earlier = identify_process(child.pid()).value();
    --earlier.started;
    EXPECT_FALSE(send_signal(earlier, SIGKILL));
    EXPECT_TRUE(process_tree(earlier).empty());
    EXPECT_FALSE(child.wait(50ms));
}

TEST(Proc, FindsGrandchildrenWhateverTheirNames) {
    const TempDir dir;
    fs::create_symlink(find_program("sleep").value(), dir / "a) Z (b");
    const Subprocess child(
        shell_command("(" + shell_quote((dir / "a) Z (b").string()) + " 600; true); true"));
    const ProcessId root = identify_process(child.pid()).value();
    const auto is_complete = [&] {
        const Processes tree = process_tree(root);
        return tree.size() == 3 && process_name(tree.back()) == "a) Z (b";
    };
    EXPECT_TRUE(wait_for(is_complete, 20s));
    EXPECT_EQ(usage_of(descendants_of(root)).processes, 2);
}

TEST(Proc, UsageRisesWithWork) {
    const Processes self{identify_process(getpid()).value()};
    const ProcessUsage before = usage_of(self);
    const TempDir dir;
    const std::string megabytes(8 << 20, 'x');
    write_file(dir / "file", megabytes);
    const Pipe pipe = make_pipe();
    const auto cpu = [](const ProcessUsage& usage) { return usage.cpu_user_ms + usage.cpu_system_ms; };
    EXPECT_TRUE(wait_for([&] { return cpu(usage_of(self)) > cpu(before); }, 20s, {}, 0ms));
    const ProcessUsage after = Json(usage_of(self));
    EXPECT_GE(after.write_bytes - before.write_bytes, 8 << 20);
    EXPECT_GE(after.resident_bytes, 8 << 20);
    EXPECT_EQ(after.descriptors - before.descriptors, 2);
}

}  // namespace
}  // namespace failover
