#include "scripted.hpp"

namespace failover {
namespace {

class Plugin : public Scripted {
protected:
    void SetUp() override { fs::copy_file(EVERY_KIND_PLUGIN, workspace / "my plugin.so"); }

    const std::string all_kinds =
        property("plugins", "my plugin.so") + property("action.provider", "Waves") +
        property("policy", "LastOffer") + property("cluster.checker", "SecondLeads") +
        property("data.validator", "Grumbler") + property("external.tool", "TaskCounter");
};

TEST_F(Plugin, AddsEveryKindOfComponentAndTravelsWithTheRun) {
    const FinishedRun first = run(all_kinds + property("grumble", "too cold"));
    ASSERT_EQ(first.status, 1) << first;
    EXPECT_THAT(first.out, HasSubstr("too cold after waving at n2 (leader)"));
    EXPECT_EQ(first.result()["counted"], 1);
    EXPECT_THAT(run_failover({"list", "actions", "--config", workspace / "Failover.xml"}).out,
                HasSubstr("Wave"));

    fs::remove(workspace / "my plugin.so");
    const FinishedRun replay = workspace.run({"replay", first.dir});
    EXPECT_EQ(replay.status, 1) << replay;
    EXPECT_EQ(replay.result()["kind"], "grumble");
}

TEST_F(Plugin, AndScriptsTravelWithAShrunkRun) {
    write_script("cut.sh", "echo cutting");
    write_file(workspace / "actions.xml",
               "<configuration><action type='Script' inject='./cut.sh'/></configuration>");
    const FinishedRun first =
        run(property("plugins", "my plugin.so") + property("data.validator", "Grumbler") +
            property("grumble", "too cold") + property("action.file.name", "actions.xml"));
    ASSERT_EQ(first.status, 1) << first;
    fs::remove(workspace / "my plugin.so");
    fs::remove(workspace / "cut.sh");
    const FinishedRun shrunk = workspace.run({"shrink", first.dir, "--times", "1"});
    ASSERT_EQ(shrunk.status, 0) << shrunk;
    fs::remove_all(first.dir);
    const FinishedRun replay = workspace.run({"replay", shrunk.dir});
    ASSERT_EQ(replay.status, 1) << replay;
    EXPECT_EQ(read_file(replay.dir / "logs/script.action.log"), "cutting\n");
}

TEST_F(Plugin, WhoseSystemsCheckerIsMisspeltIsRefused) {
    expect_ending(property("plugins", "my plugin.so") + property("system", "walrus") +
                      property("script.checker", "") + harmless,
                  3,
                  "its checker must be called WalrusClusterChecker, but a plugin adds WalrusClusterCheker");
}

TEST_F(Plugin, ThatDoesNotFitIsRefusedByName) {
    expect_ending(all_kinds, 3, "Grumbler needs a grumble");
    expect_ending(property("plugins", "gone.so"), 3, "gone.so");
    expect_ending(property("plugins", "Failover.xml"), 3, "Failover.xml: it is not a plugin");
    fs::copy_file(EVERY_KIND_PLUGIN, workspace / "twin.so");
    expect_ending(property("plugins", "my plugin.so,twin.so"), 3,
                  "twin.so: action type 'Wave' is registered twice");

    std::string bytes = read_file(EVERY_KIND_PLUGIN);
    const std::string own = "for failover interface ";
    bytes[bytes.find(own) + own.size()] = '9';
    write_file(workspace / "other.so", bytes);
    expect_ending(property("plugins", "other.so"), 3, "other.so: it was built for failover interface 9");
}

}  // namespace
}  // namespace failover
