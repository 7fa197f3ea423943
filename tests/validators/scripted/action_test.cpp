#include <csignal>
#include <ranges>

#include "scripted.hpp"

namespace failover {
namespace {

using ScriptAction = Scripted;

TEST_F(ScriptAction, RunsEachStepWithItsTargetsAndKeepsTheOutput) {
    write_script("my faults.sh",
                 R"(echo "$* $FAILOVER_TARGETS $FAILOVER_TARGET_ADDRESSES $FAILOVER_PORT" | tee -a steps)");
    const FinishedRun ended =
        run(property("action.provider", "") + property("script.file.name", "my faults.sh") +
            property("script.faults", "a,b") + property("script.targets", "n2") + property("rounds", "2"));
    ASSERT_EQ(ended.status, 0) << ended;
    Strings expected;
    for (const std::string step : {"inject a", "prove a", "heal a", "inject b", "prove b", "heal b"}) {
        expected.push_back(step + " n2 10.77.0.2 7000");
    }
    EXPECT_EQ(split(read_file(workspace / "steps"), '\n'), expected);
    EXPECT_EQ(split(read_file(ended.dir / "logs/script.action.log"), '\n'), expected);
    EXPECT_EQ(ended.journal("finished").at(0)["actions"][0]["evidence"]["prove"]["output"], expected[1]);
    EXPECT_TRUE(fs::is_empty(workspace / "owed"));
}

TEST_F(ScriptAction, WaitsForItsProofUnderEitherName) {
    const FinishedRun ended =
        run("<action type='ScriptAction' inject='(sleep 0.3; touch done) >/dev/null 2>&amp;1 &amp;' "
            "prove='test -e done'/>");
    ASSERT_EQ(ended.status, 0) << ended;
    EXPECT_TRUE(fs::exists(workspace / "done"));
}

TEST_F(ScriptAction, ThatMisbehavesIsNeverAPassAndIsAlwaysHealed) {
    const std::map<std::string, std::string> causes{
        {"inject='echo no such pod; exit 3'", "inject exited with status 3: no such pod"},
        {"inject='sleep 600' timeout='1s'", "inject did not end in 1s"},
        {"inject='yes'", "inject flooded its output"},
        {"inject='true' prove='false' timeout='1s'", "prove exited with status 1"},
        {"inject='true' prove='no-such-program'", "no-such-program: not found"}};
    for (const auto& [attributes, cause] : causes) {
        expect_ending("<action type='Script' heal='touch healed' " + attributes + "/>", 2, cause);
        EXPECT_TRUE(fs::remove(workspace / "healed")) << attributes;
    }
}

TEST_F(ScriptAction, ThatCannotHealIsAnErrorAndItsLogIsCapped) {
    expect_ending("<action type='Script' inject='true' heal='false'/>", 4, "heal exited with status 1");
    const FinishedRun ended =
        run("<action type='Script' inject='true' heal='yes | head -c 7000000; exit 9'/>");
    EXPECT_THAT(ended.out, HasSubstr("heal exited with status 9")) << "a flood does not cut a heal short";
    EXPECT_LT(fs::file_size(ended.dir / "logs/script.action.log"), 5 << 20);
}

TEST_F(ScriptAction, ThatCannotStartIsRefusedWithTheCause) {
    write_file(workspace / "plain.sh", "#!/bin/sh\n");
    write_file(workspace / "crlf.sh", "#!/bin/sh\r\ntrue\r\n", 0755);
    write_file(workspace / "bom.sh", "\xEF\xBB\xBF#!/bin/sh\n", 0755);
    expect_ending("<action type='Script' inject='./plain.sh'/>", 3, "plain.sh is not executable");
    expect_ending("<action type='Script' inject='true' heal='sh crlf.sh'/>", 3, "crlf.sh has CRLF line ends");
    expect_ending(harmless + property("script.checker", "bom.sh x"), 3, "byte-order mark");
    expect_ending("<action type='Script'/>", 3, "needs either inject");
    expect_ending(property("action.provider", "ScriptActionProvider"), 3, "needs script.file.name");
    expect_ending(property("action.provider", "") + property("script.file.name", "gone.sh"), 3,
                  "gone.sh is not a file");
}

TEST_F(ScriptAction, IsReplayedFromAMovedRunWithoutTheOriginals) {
    write_script("bin/a fault.sh", ". ./lib.sh; greet \"$1\"");
    write_file(workspace / "lib.sh", "greet() { echo \"hello $1\"; }\n");
    write_script("heal.sh", "echo goodbye");
    write_script("check.sh", "true");
    const FinishedRun first =
        run(property("script.files", "lib.sh") + property("script.checker", "${conf.dir}/check.sh") +
            R"(<action type='Script' inject='"bin/a fault.sh" again' heal='${conf.dir}/heal.sh'/>)");
    ASSERT_EQ(first.status, 0) << first;
    Workspace elsewhere;
    fs::path moved = first.dir;
    for (const char* const name : {"bin", "lib.sh", "heal.sh", "check.sh"}) {
        fs::remove_all(workspace / name);
    }
    for (const char* const what : {"a replay", "a replay of that"}) {
        fs::rename(moved, elsewhere / "moved run");
        const FinishedRun replay = elsewhere.run({"replay", elsewhere / "moved run"});
        ASSERT_EQ(replay.status, 0) << what << replay;
        EXPECT_EQ(read_file(replay.dir / "logs/script.action.log"), "hello again\ngoodbye\n");
        fs::remove_all(elsewhere / "moved run");
        moved = replay.dir;
    }
}

TEST_F(ScriptAction, KeepsSecretsOutOfWhatIsStored) {
    // Only *.json: the record is being rewritten with the script's pid, through a draft beside it.
    const fs::path file = configure(
        "<action type='Script' inject='echo ${env.WORD} | tee used; cat owed/*.json >owed.copy' "
        "heal='echo ${env.WORD}'/>");
    const ProgramRun ended = run_program(
        {.argv = {built_program("failover"), "run", file}, .environment = {{"WORD", "swordfish"}}});
    ASSERT_EQ(ended.status, 0) << ended;
    EXPECT_THAT(read_file(workspace / "owed.copy"), HasSubstr("echo ${env.WORD}"))
        << "recorded before inject";
    EXPECT_EQ(run_program({.argv = {"grep", "-rl", "swordfish", "."}, .directory = workspace.path()}).out,
              "./used\n");
}

TEST_F(ScriptAction, OfAKilledLabIsHealedAwayFromTheMachinesNetwork) {
    const fs::path file = configure(
        "<action type='Script' name='mark' inject='touch mark' heal='rm mark; readlink /proc/self/ns/net "
        ">net' duration='5m'/>");
    Subprocess campaign({.argv = {built_program("failover"), "run", file}});
    ASSERT_TRUE(wait_for([&] { return fs::exists(workspace / "mark"); }, 60s));
    for (const ProcessId& process :
         process_tree(identify_process(campaign.pid()).value()) | std::views::reverse) {
        send_signal(process, SIGKILL);
    }
    const ProgramRun heal = run_failover({"heal", file});
    EXPECT_EQ(heal.status, 0) << heal;
    EXPECT_THAT(heal.out, HasSubstr("healed mark on n"));
    EXPECT_FALSE(fs::exists(workspace / "mark"));
    EXPECT_NE(trim(read_file(workspace / "net")), fs::read_symlink("/proc/self/ns/net").string());
    EXPECT_THAT(run_failover({"heal", file}).out, HasSubstr("nothing to heal"));
}

class ScriptOnHosts : public ::testing::Test {
protected:
    // Returns once `action` has made the file `mark`.
    Subprocess& start_campaign(const std::string& action) {
        fleet[0].start_agent();
        write_file(
            file,
            "<configuration>" + property("agent.token.file", "token") + property("rounds", "1") +
                property("action.provider", "FileActionProvider") + property("safety.max.nodes", "1") +
                property("script.checker", "true") + property("output.dir", "runs") +
                "<cluster><node name='n1' address='10.77.0.1' agent='http://10.77.0.1:9982'/></cluster>" +
                action + "</configuration>");
        setenv("XDG_STATE_HOME", (fleet.dir() / "state").c_str(), 1);
        Subprocess& campaign = fleet.launch("campaign", {.argv = {built_program("failover"), "run", file}});
        if (!wait_for([&] { return fs::exists(mark); }, 60s)) {
            throw std::runtime_error(read_file(fleet.dir() / "campaign.log"));
        }
        return campaign;
    }

    void expect_output(const std::string& command, int status, const std::string& message) const {
        const ProgramRun run =
            run_program({.argv = {built_program("failover"), command, file}, .directory = "/"});
        EXPECT_EQ(run.status, status) << run;
        EXPECT_THAT(run.out + run.err, HasSubstr(message));
    }

    Fleet fleet{1};
    fs::path file = fleet.dir() / "campaign.xml";
    fs::path mark = fleet.dir() / "mark";
};

TEST_F(ScriptOnHosts, IsOwedAfterSigkillUntilItsHealCommandSucceeds) {
    // It is still injecting when the campaign dies, and would undo any heal.
    Subprocess& campaign = start_campaign(
        "<action type='Script' name='mark' timeout='5m' heal='test -e allowed &amp;&amp; rm -f mark' "
        "inject='until grep -q injector state/failover/heal/*.json; do sleep 0.02; done; while touch mark; "
        "do sleep 0.02; done'/>");
    const Processes tree = process_tree(identify_process(campaign.pid()).value());
    send_signal(tree.at(1), SIGKILL);
    send_signal(tree.at(0), SIGKILL);
    ASSERT_TRUE(is_alive(tree.at(2)));

    expect_output("doctor", 2, "mark on n1 has not been healed");
    expect_output("heal", 4, "could not heal mark on n1: heal exited with status 1");
    // Sooner than waiting for the dead campaign's claim to lapse.
    fleet[0].kill_agent();
    fleet[0].start_agent(property("state.dir", "unclaimed"));
    expect_output("run", 2, "mark on n1 is still in force");
    write_file(fleet.dir() / "allowed", "");
    expect_output("heal", 0, "healed mark on n1");
    EXPECT_FALSE(is_alive(tree.at(2)));
    EXPECT_FALSE(fs::exists(mark));
    EXPECT_TRUE(fs::is_empty(fleet.dir() / "state/failover/heal"));
}

TEST_F(ScriptOnHosts, ThatIsHealedFromOutsideIsNotProven) {
    Subprocess& campaign = start_campaign(
        "<action type='Script' inject='true' prove='touch mark' heal='rm -f mark' duration='5m'/>");
    expect_output("heal", 0, "healed a script on n1");
    EXPECT_EQ(campaign.wait(60s), 2);
    EXPECT_THAT(read_file(fleet.dir() / "campaign.log"), HasSubstr("`failover heal` ended it early"));
}

}  // namespace
}  // namespace failover
