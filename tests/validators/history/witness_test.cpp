#include <failover/history/check.hpp>
#include <tests/support/testing.hpp>

#include "script.hpp"
#include "simulation.hpp"

namespace failover::history {
namespace {

// "stale-read in 3": the kind and the size of the witness.
std::string verdict_on(std::string_view calls, Model model = Model::linearizable_register) {
    const CheckResult result = check(read_text(in_turn(calls), model).history);
    return result.violation ? std::string(to_string(result.violation->kind)) + " in " +
                                  std::to_string(result.violation->witness.size())
                            : "pass";
}

TEST(Witness, NamesWhatWentWrongInARegister) {
    EXPECT_EQ(verdict_on("read; write 1; read"), "lost-write in 2");
    EXPECT_EQ(verdict_on("write 1; write 2; read 1; read 1"), "lost-write in 3");
    EXPECT_EQ(verdict_on("write 1; read; read 1"), "stale-read in 2");
    EXPECT_EQ(verdict_on("write 0; write 1; read 1; write 2; read 1; read 2"), "stale-read in 3");
    EXPECT_EQ(verdict_on("write 1; delete; read; read 1"), "deleted-value-returned in 3");
    EXPECT_EQ(verdict_on("write 1; read 7"), "value-never-written in 1");
    EXPECT_EQ(verdict_on("fail write 1; read 1"), "value-never-written in 2");
    EXPECT_EQ(verdict_on("read 1; write 1"), "value-never-written in 2");
    EXPECT_EQ(verdict_on("info write 1; read 1; read"), "went-backwards in 3");
    EXPECT_EQ(verdict_on(R"(append "a"; read "aa")"), "duplicate in 2");
    EXPECT_EQ(verdict_on(R"(append "a"; append "b"; read "a")"), "lost-write in 3");
    EXPECT_EQ(verdict_on(R"(append "a"; append "b"; read "a"; read "ab")"), "stale-read in 3");
    EXPECT_EQ(verdict_on(R"(append "a"; append "b"; read "ba")"), "not-linearizable in 3");
    EXPECT_EQ(verdict_on("write 1; cas [1,2]; cas [1,3]"), "stale-read in 3");
}

TEST(Witness, NamesWhatWentWrongInASet) {
    EXPECT_EQ(verdict_on("add 1; add 2; read [2]", Model::set), "lost-write in 2");
    EXPECT_EQ(verdict_on("add 1; read []; read [1]", Model::set), "stale-read in 2");
    EXPECT_EQ(verdict_on("add 1; read [1,1]", Model::set), "duplicate in 2");
    EXPECT_EQ(verdict_on("fail add 1; read [1]", Model::set), "value-never-written in 2");
    EXPECT_EQ(verdict_on("info add 1; read [1]; read []", Model::set), "went-backwards in 3");
}

TEST(Witness, NamesWhatWentWrongInASequence) {
    EXPECT_EQ(verdict_on("next 1; next 2; next 2", Model::monotonic), "duplicate in 2");
    EXPECT_EQ(verdict_on("next 1; next 5; next 3", Model::monotonic), "went-backwards in 2");
    EXPECT_EQ(verdict_on("next 18446744073709551614; next 18446744073709551615", Model::monotonic), "pass");
}

TEST(Models, AnUnknownWriteMayLandMuchLaterOrNeverButOnlyOnce) {
    EXPECT_EQ(verdict_on("info write 1; write 2; read 2; write 3; read 3; read 1"), "pass");
    EXPECT_EQ(verdict_on("info write 1; read; write 2; read 2"), "pass");
    EXPECT_EQ(verdict_on("info delete; write 1; read 1; write 2; read"), "pass");
    EXPECT_NE(verdict_on("info delete; write 1; read; write 2; read"), "pass");
}

TEST(Models, ARefusedCallSawNothing) {
    EXPECT_EQ(verdict_on("write 1; fail cas [1,2]; fail read; info read; read 1"), "pass");
}

TEST(Models, ValuesAreComparedAsJson) {
    EXPECT_EQ(verdict_on(R"(write 3; read 3.0; write {"a":1,"b":2}; read {"b":2,"a":1})"), "pass");
    EXPECT_EQ(verdict_on(R"(write 3; read "3")"), "value-never-written in 1");
    EXPECT_EQ(verdict_on(R"(append ""; read "")"), "pass");
    EXPECT_EQ(verdict_on(R"(read "")"), "value-never-written in 1");
}

TEST(Witness, SaysWhoWhereWhenAndUnderWhichFault) {
    const Violation violation{
        Anomaly::stale_read,
        {{3, Function::write, Completion::ok, "k", 5, 1, 2, 1000ms, 1010ms, "n2"},
         {4, Function::read, Completion::ok, "k", nullptr, 7, 9, 2500ms, 2502ms, "n1\x1b[2J"}}};
    const Strings sentences = violation.explain({{"isolating n1 (leader)", {2s, 8s}}});
    ASSERT_EQ(sentences.size(), 3);
    EXPECT_EQ(
        sentences[1],
        "client 3 on n2 wrote 5 to \"k\", acknowledged (1.000-1.010 s, lines 1-2), with no fault in force");
    EXPECT_THAT(
        sentences[2],
        HasSubstr("read \"k\" and got nothing (2.500-2.502 s, lines 7-9), while isolating n1 (leader)"));
    EXPECT_THAT(sentences[2], Not(HasSubstr("\x1b")));
}

// Many clients on a few values, and a read at the end that forces the search through everything before it.
std::vector<Call> hard_history() {
    Random random(4);
    const Traffic traffic{
        .clients = 60, .calls = 1000, .functions = {Function::write, Function::cas}, .values = 8};
    std::vector<Call> calls = Simulation(traffic, random).calls();
    calls.push_back({0, Function::read, Completion::ok, nullptr, "nobody wrote this", 9000, 9001});
    return calls;
}

TEST(Limits, ASearchThatRunsOutIsUndecided) {
    const History history = History::of(Model::linearizable_register, hard_history());
    const CheckResult short_of_time = check(history, {.time_limit = 20ms});
    EXPECT_FALSE(short_of_time.violation);
    EXPECT_THAT(short_of_time.undecided, HasSubstr("time limit"));
    const CheckResult short_of_memory = check(history, {.memory_limit = 100'000});
    EXPECT_FALSE(short_of_memory.violation);
    EXPECT_THAT(short_of_memory.undecided, HasSubstr("memory limit"));
}

TEST(Limits, AHardKeyDoesNotHideAViolationInAnother) {
    std::vector<Call> calls = hard_history();
    calls.push_back({0, Function::remove, Completion::ok, "other", nullptr, 9002, 9003});
    calls.push_back({0, Function::read, Completion::ok, "other", 1, 9004, 9005});
    const CheckResult result = check(History::of(Model::linearizable_register, calls));
    ASSERT_TRUE(result.violation);
    EXPECT_EQ(result.violation->witness.front().key, "other");
}

}  // namespace
}  // namespace failover::history
