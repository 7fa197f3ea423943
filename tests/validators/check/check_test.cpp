#include <tests/support/testing.hpp>

#include "../history/script.hpp"

namespace failover {
namespace {

using history::in_turn;

ProgramRun check_text(const std::string& text, Strings options = {"--model", "register"}) {
    const TempDir folder;
    write_file(folder / "h.jsonl", text);
    options.insert(options.begin(), {"check", folder / "h.jsonl"});
    return run_failover(options);
}

TEST(CheckCommand, PassesAndFailsEachModel) {
    const std::vector<Strings> cases{{"register", "write 1; read 1", "write 1; read 2"},
                                     {"set", "add 1; read [1]", "add 1; read []"},
                                     {"monotonic", "next 1; next 2", "next 2; next 1"}};
    for (const Strings& one : cases) {
        const ProgramRun good = check_text(in_turn(one[1]), {"--model", one[0]});
        EXPECT_EQ(good.status, 0) << good;
        EXPECT_EQ(good.out, "PASS: the model holds (" + one[0] + ", 2 operations)\n");
        EXPECT_EQ(check_text(in_turn(one[2]), {"--model", one[0]}).status, 1);
    }
}

TEST(CheckCommand, ExplainsAFailureInWordsAndInJson) {
    const std::string text = in_turn("write 1; write 2; read");
    EXPECT_THAT(split(check_text(text).out, '\n'),
                ElementsAre(testing::StartsWith("FAIL: lost write"), HasSubstr("client 0 wrote "),
                            "client 0 read and got nothing (lines 5-6)"));
    const Json report = Json::parse(check_text(text, {"--model", "register", "--json"}).out);
    EXPECT_EQ(report["verdict"], "fail");
    EXPECT_EQ(report["kind"], "lost-write");
    EXPECT_EQ(report["operations"], 3);
    ASSERT_EQ(report["witness"].size(), 4);
    EXPECT_EQ(report["witness"].back()["line"], 6);
}

TEST(CheckCommand, WarnsOfACutOffLineOnStandardError) {
    const ProgramRun run =
        check_text(in_turn("write 1; read 1") + "{\"proc", {"--model", "register", "--json"});
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.err, HasSubstr("line 5 is cut off"));
    EXPECT_EQ(Json::parse(run.out)["verdict"], "pass");
}

TEST(CheckCommand, NothingToJudgeOrALimitIsInconclusive) {
    EXPECT_EQ(check_text("").status, 2);
    EXPECT_EQ(check_text(in_turn("fail write 1; info read")).status, 2);
    const ProgramRun limited =
        check_text(in_turn("write 1; cas [1,2]"), {"--model", "register", "--memory-limit", "1"});
    EXPECT_EQ(limited.status, 2) << limited;
    EXPECT_THAT(limited.out, HasSubstr("memory limit"));
}

TEST(CheckCommand, BadInputExitsWithThreeAndNamesTheCause) {
    const auto expect_refusal = [](const ProgramRun& run, const std::string& cause) {
        EXPECT_EQ(run.status, 3) << run;
        EXPECT_THAT(run.err, HasSubstr(cause));
        EXPECT_EQ(run.out, "");
    };
    expect_refusal(check_text("garbled\n" + in_turn("read")), "h.jsonl: line 1:");
    expect_refusal(check_text(in_turn("read"), {"--model", "queue"}), "unknown model 'queue'");
    expect_refusal(check_text(in_turn("read"), {}), "--model");
    expect_refusal(check_text(in_turn("read"), {"--model", "set", "--time-limit", "soon"}), "soon");
}

}  // namespace
}  // namespace failover
