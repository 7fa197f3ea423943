#include "scripted.hpp"

namespace failover {
namespace {

class ScriptValidator : public Scripted {
protected:
    // The store has `bug` for as long as the fault lasts.
    FinishedRun run_store(const std::string& arguments, const std::string& bug,
                          const std::string& more = {}) {
        return run(property("script.validator",
                            shell_quote(source_path("tests/validators/scripted/store.py").string()) + ' ' +
                                arguments) +
                   property("client.routing", "discover") + property("client.rate", "300") +
                   property("client.timeout", "10s") + more +
                   "<action type='Script' heal='rm bug' duration='600ms' inject='echo " + bug +
                   " >new; mv new bug'/>");
    }

    static ProgramRun check_history(const FinishedRun& ended, const std::string& model) {
        return run_failover(
            {"check", "--model", model,
             ended.dir / ended.journal("finished").at(0)["figures"]["history"].get<std::string>()});
    }

    void expect_pass(const std::string& model, const Strings& operations) {
        expect_pass(model, operations, operations);
    }

    void expect_pass(const std::string& model, const Strings& operations, const Strings& in_history) {
        const FinishedRun ended = run_store(model + " linearizable " + join(operations, " "), "none");
        ASSERT_EQ(ended.status, 0) << ended;
        EXPECT_EQ(check_history(ended, model).status, 0);
        const std::string history = read_file(*fs::directory_iterator(ended.dir / "history"));
        for (const std::string& operation : in_history) {
            EXPECT_TRUE(history.find("\"f\":\"" + operation) != std::string::npos) << operation;
        }
    }

    // The saved history must fail by itself too.
    void expect_failure(const std::string& arguments, const std::string& bug, const std::string& kind) {
        const FinishedRun ended = run_store(arguments, bug);
        ASSERT_EQ(ended.status, 1) << bug << ended;
        EXPECT_THAT(ended.result()["kind"].get<std::string>(), testing::MatchesRegex(kind)) << bug;
        EXPECT_EQ(check_history(ended, split(arguments, ' ')[0]).status, 1) << bug;
    }

    void expect_error(const std::string& body, const std::string& message, const std::string& more = {}) {
        write_script("client.sh", body);
        expect_ending(harmless + property("script.validator", "./client.sh") + more, 4, message);
    }
};

TEST_F(ScriptValidator, JudgesRegistersWithTheOperationsOnOffer) {
    expect_pass("register", {"read", "write"});
    expect_pass("register", {"read", "write", "delete", "cas", "append"});
    expect_failure("register durable read write", "drops", "lost-write");
    expect_failure("register linearizable read write append", "prepends",
                   "not-linearizable|value-never-written");
}

TEST_F(ScriptValidator, JudgesSets) {
    expect_pass("set", {"add", "read"});
    const std::map<std::string, std::string> kinds{{"drops", "lost-write"},
                                                   {"forgets", "stale-read"},
                                                   {"repeats", "duplicate"},
                                                   {"invents", "value-never-written"},
                                                   {"denies", "value-never-written"}};
    for (const auto& [bug, kind] : kinds) {
        expect_failure("set linearizable add read", bug, kind);
    }
    const FinishedRun durable = run_store("set durable add read", "forgets");
    EXPECT_EQ(durable.status, 0) << durable;
    EXPECT_GT(durable.result()["stale_reads"], 0);
}

TEST_F(ScriptValidator, JudgesTransactions) {
    expect_pass("list-append", {"txn", "read"}, {"txn"});
    expect_failure("list-append linearizable txn read", "drops", "lost-element");
    expect_pass("bank", {"open", "transfer", "balances", "read"}, {"open", "transfer", "read"});
    expect_failure("bank linearizable open transfer balances read", "drops", "money-vanished");
    const FinishedRun weak =
        run_store("list-append durable txn read", "none", property("client.isolation", "read-committed"));
    EXPECT_THAT(weak.out, HasSubstr("this store offers only serializable"));
}

TEST_F(ScriptValidator, JudgesSequences) {
    expect_pass("monotonic", {"next"});
    expect_failure("monotonic linearizable next", "repeats", "duplicate");
}

TEST_F(ScriptValidator, ReplacesAClientThatHangsAndReportsOneThatCrashes) {
    const FinishedRun hung =
        run_store("monotonic durable next", "hangs", property("client.timeout", "500ms"));
    ASSERT_EQ(hung.status, 0) << hung;
    EXPECT_GE(hung.journal("finished").at(0)["figures"]["errors"]["script.validator did not answer in 1s"],
              1);

    const FinishedRun crashed = run_store("register durable read write", "crashes");
    EXPECT_EQ(crashed.status, 4) << crashed;
    EXPECT_THAT(crashed.out,
                HasSubstr("script.validator exited with status 1: RuntimeError: a mistake in the client"));
}

TEST_F(ScriptValidator, ThatTalksNonsenseIsAnError) {
    const std::string greet = R"(echo '{"model": "register"}'; )";
    const std::string answer = greet + R"(id=0; while read -r _; do id=$((id + 1)); echo "{\"id\": $id, )";
    expect_error("sleep 600", "did not print and flush its first line in 300ms",
                 property("script.timeout", "300ms"));
    expect_error("yes", "script.validator answered 'y'; expected a first line such as");
    expect_error("tr -d '\\n' </dev/zero", "script.validator flooded its output");
    expect_error(R"(echo '{"model": "set", "operations": ["write"]}')", "operations with add and read");
    expect_error(greet + "cat", "or the type fail or info");
    expect_error(greet + R"(yes '{"id": 1, "type": "ok", "value": null}')", R"(expected {"id": 2,)");
    expect_error(answer + R"(\"type\": \"ok\"}"; done)", "or null for an absent key");
}

TEST_F(ScriptValidator, ThatNeverAnswersIsInconclusive) {
    write_script("client.sh", R"(echo '{"model": "register"}'; sleep 600)");
    const FinishedRun ended =
        run(harmless + property("script.validator", "./client.sh") + property("client.timeout", "100ms") +
            property("action.timeout", "1s") + property("recovery.timeout", "500ms") +
            property("client.final.timeout", "0"));
    EXPECT_EQ(ended.status, 2) << ended;
    EXPECT_THAT(to_text(ended.journal("finished").at(0)["findings"]), HasSubstr("did not answer in 200ms"));
}

TEST(ScriptExample, JetStreamKeepsItsMessages) {
    Workspace workspace;
    const FinishedRun run =
        workspace.run({"run", example_file("script"), "-D", "heal.dir=" + workspace.path().string()});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(run.result()["tasks"], 3);
    EXPECT_GT(run.result()["acknowledged_writes"], 100);
}

TEST(ScriptExample, AStreamInMemoryLosesThemInABlackout) {
    Workspace workspace;
    const FinishedRun run = workspace.run({"run", example_file("script").replace_filename("in-memory.xml")});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_EQ(run.result()["kind"], "lost-write");
}

}  // namespace
}  // namespace failover
