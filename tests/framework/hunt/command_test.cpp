// `failover hunt`, on labs with a real Redis.
#include <csignal>

#include <failover/base/privileges.hpp>
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

Json record_in(const fs::path& dir) {
    return fs::exists(dir / "hunt.json") ? Json::parse(read_file(dir / "hunt.json")) : Json::object();
}

// A hunt by kills alone, since the other faults take long.
std::string redis_started_by(const std::string& start) {
    std::string keys = R"(<property name="system" value="redis"/><property name="seed" value="1"/>)";
    for (const std::string& type :
         split("PowerLoss,Partition,PauseProcess,DiskSlow,StopProcess,CrashLoop,NetworkDelay,"
               "NetworkLoss,NetworkFlap,ResetConnections")) {
        keys += R"(<property name="action.weight.)" + type + R"(" value="0"/>)";
    }
    return keys + R"(<cluster lab="true"><service name="redis" nodes="n1" port="6379"><start><![CDATA[)" +
           start + "]]></start></service></cluster>";
}

const std::string sound_redis = "exec redis-server --protected-mode no --appendonly yes --appendfsync always";

class HuntCommand : public ::testing::Test {
protected:
    // Interrupts the hunt as soon as `is_enough` holds for its record, and returns its directory.
    fs::path hunt_until(const std::string& content, Strings arguments,
                        const std::function<bool(Json&)>& is_enough) {
        fs::path dir = workspace / ("hunt-" + std::to_string(++hunts_));
        arguments.insert(arguments.begin(), {built_program("failover"), "hunt", workspace.configure(content),
                                             "--jobs", "3", "--out", dir});
        Subprocess hunt({.argv = arguments, .errors = STDERR_FILENO});
        const auto is_over = [&] {
            Json record = record_in(dir);
            return is_enough(record) || hunt.wait(0ms);
        };
        EXPECT_TRUE(wait_for(is_over, 270s, {}, 200ms));
        hunt.signal(SIGINT);
        EXPECT_EQ(hunt.wait(25s), 130);
        return dir;
    }

    Workspace workspace;

private:
    int hunts_ = 0;
};

TEST_F(HuntCommand, FindsACrashPointThatTimingNeverHitsAndKeepsItWhenInterrupted) {
    // A crash between two calls of the start script costs the data.
    const fs::path dir =
        hunt_until(redis_started_by("[ ! -e torn ] || rm -r appendonlydir; sleep 0.3; : > torn; rm torn; " +
                                    sound_redis),
                   {}, [](Json& record) { return !record["findings"].empty(); });
    const Json record = record_in(dir);
    EXPECT_EQ(record["ending"], "interrupted");
    ASSERT_EQ(record["findings"].size(), 1) << record;
    EXPECT_EQ(record["findings"][0]["kind"], "lost-write");
    const FinishedRun replay = workspace.run({"replay", record["findings"][0]["run"]});
    EXPECT_EQ(replay.status, 1) << replay;
    EXPECT_THAT(replay.out, HasSubstr("at the creation of torn"));
}

TEST_F(HuntCommand, GroupsAndShrinksWhatItFindsAndShardsMerge) {
    const fs::path first =
        hunt_until(redis_started_by("exec redis-server --protected-mode no --save ''"),
                   {"--shard", "1/2", "--label", "build=7"}, [](Json& record) {
                       return !record["findings"].empty() && !record["findings"][0]["shrunk"].is_null();
                   });
    const Json findings = record_in(first)["findings"];
    ASSERT_EQ(findings.size(), 1) << findings;
    EXPECT_GE(findings[0]["times_seen"], 2);
    EXPECT_EQ(findings[0]["confirmed"], true);
    EXPECT_EQ(findings[0]["schedule"].size(), 1);
    EXPECT_EQ(Json::parse(read_file(fs::path(findings[0]["run"].get<std::string>()) /
                                    "result.json"))["labels"]["build"],
              "7");

    // No kill of the only server could keep to that budget.
    const FinishedRun second =
        workspace.run({"hunt", workspace.configure(redis_started_by(sound_redis)), "-D", "budget.rto=1ms",
                       "--shard", "2/2", "--jobs", "3", "--budget", "25s"});
    EXPECT_EQ(second.status, 0) << second;
    EXPECT_THAT(second.out, HasSubstr("NOTHING FOUND"));
    EXPECT_THAT(second.out, HasSubstr("not tried: budget.rto"));
    EXPECT_TRUE(fs::is_empty(second.dir / "trials"));
    const FinishedRun half = workspace.run({"hunt", "--merge", second.dir});
    EXPECT_EQ(half.status, 2) << half;
    EXPECT_THAT(half.out, HasSubstr("1 of 2 shards are not in this result"));

    fs::rename(first, workspace / "moved");
    const FinishedRun whole = workspace.run({"hunt", "--merge", second.dir, workspace / "moved"});
    EXPECT_EQ(whole.status, 1) << whole;
    fs::remove_all(workspace / "moved");
    EXPECT_EQ(workspace.run({"replay", record_in(whole.dir)["findings"].at(0)["shrunk"]}).status, 1);
}

TEST_F(HuntCommand, LeavesOutAPowerLossThatWasNeverPromised) {
    std::string lab = redis_started_by("exec redis-server --protected-mode no --appendonly yes");
    lab += R"(<property name="action.weight.PowerLoss" value="1"/>)";
    const fs::path dir = hunt_until(lab, {}, [](Json& record) { return !record["left_out"].empty(); });
    EXPECT_THAT(record_in(dir)["left_out"].value("PowerLoss", ""), HasSubstr("does not promise"));
}

TEST_F(HuntCommand, IsInconclusiveIfItEndsBeforeAFailureWasTriedAgain) {
    // After a kill the server hangs, as on a stale lock.
    const fs::path dir = hunt_until(redis_started_by("mkdir lock || exec sleep 1000; " + sound_redis),
                                    {"-D", "recovery.timeout=5s"},
                                    [](Json& record) { return !record["unconfirmed"].empty(); });
    EXPECT_EQ(record_in(dir)["unconfirmed"][0]["exited"], false);
    const FinishedRun merged = workspace.run({"hunt", "--merge", dir});
    EXPECT_EQ(merged.status, 2) << merged;
    EXPECT_THAT(merged.out, HasSubstr("a task failed with never-recovered, and no second lab has judged it"));
}

TEST_F(HuntCommand, ConfirmsAServerThatExitsAfterACrashPoint) {
    const fs::path dir = hunt_until(
        redis_started_by("[ ! -e torn ] || exit 1; sleep 0.3; : > torn; rm torn; " + sound_redis), {},
        [](Json& record) { return !record["findings"].empty() && record["findings"][0]["retried"] == true; });
    EXPECT_EQ(record_in(dir)["findings"][0]["exited"], true);
}

TEST_F(HuntCommand, APowerLossDoesNotClearAServerWhoseDataLiesElsewhere) {
    if (!is_real_root()) {
        GTEST_SKIP() << "only real root may use a loop device";
    }
    const TempDir elsewhere;
    fs::permissions(elsewhere.path(), fs::perms::all);
    const std::string lab =
        redis_started_by(sound_redis + " --dir $(mktemp -dp " + elsewhere.path().string() + ")");
    const FinishedRun run =
        workspace.run({"hunt", workspace.configure(lab), "-D", "action.weight.PowerLoss=1", "-D",
                       "action.weight.KillProcess=0", "--jobs", "2", "--budget", "20s"});
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, HasSubstr("and to nothing on the volume"));
    EXPECT_THAT(run.out, HasSubstr("not tried: crash points"));
}

TEST_F(HuntCommand, IsInconclusiveIfNoLabComesUpAndRefusesOtherClusters) {
    const FinishedRun broken =
        workspace.run({"hunt", workspace.configure(redis_started_by("echo no disk; exit 1"))});
    EXPECT_EQ(broken.status, 2) << broken;
    EXPECT_THAT(broken.out, HasSubstr("no lab came up"));
    EXPECT_THAT(record_in(broken.dir)["findings"], IsEmpty());

    const FinishedRun hosts = workspace.run({"hunt", workspace.configure(R"(
      <property name="system" value="redis"/>
      <cluster>
        <node name="n1" address="127.0.0.1" faults="false"/><service name="redis" nodes="n1" port="1"/>
      </cluster>)")});
    EXPECT_EQ(hosts.status, 3) << hosts;
    EXPECT_THAT(hosts.err, HasSubstr("a hunt needs"));
}

}  // namespace
}  // namespace failover
