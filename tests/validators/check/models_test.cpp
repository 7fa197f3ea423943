// The flags and the output of `check` for list-append, bank, mutex and log.
#include "../models/script.hpp"

namespace failover {
namespace {

using models::edn_of;

// The history comes through a pipe, so its form must be told without opening it twice.
ProgramRun check_piped(const std::string& text, const std::string& options) {
    return run_program({.argv = {"sh", "-c", R"(printf %s "$1" | "$0" check - )" + options,
                                 built_program("failover"), text}});
}

const std::string write_skew =
    edn_of({"ok txn [[:r 1 []] [:append 2 1]]", "ok txn [[:r 2 []] [:append 1 1]]"}, true);

TEST(CheckModels, ListAppendPrintsTheCycleAndTheStrongestLevel) {
    const ProgramRun run = check_piped(write_skew, "--model list-append");
    EXPECT_EQ(run.status, 1) << run;
    EXPECT_THAT(
        split(run.out, '\n'),
        ElementsAre("FAIL: G2-item: transactions missed each other's writes (list-append, 2 operations)",
                    "client 0 ran T1: read list 1 as [], appended 1 to list 2, acknowledged (lines 1-3)",
                    "client 1 ran T2: read list 2 as [], appended 1 to list 1, acknowledged (lines 2-4)",
                    "T1 comes before T2, because T1 read list 1 as [], without the 1 that T2 appended",
                    "T2 comes before T1, because T2 read list 2 as [], without the 1 that T1 appended",
                    "so T1 comes before itself",
                    "the strongest isolation level that the history allows: snapshot-isolation"));
}

TEST(CheckModels, ListAppendGivesTheSameAsJson) {
    const Json failed =
        Json::parse(check_piped(write_skew, "--model list-append --isolation repeatable-read --json").out);
    EXPECT_EQ(failed["kind"], "G2-item");
    EXPECT_EQ(failed["anomalies"], Json::array({"G2-item"}));
    EXPECT_EQ(failed["cycle"].size(), 2);
    EXPECT_EQ(failed["findings"].at(0)["witness"]["cycle"], failed["cycle"]);
    const Json passed =
        Json::parse(check_piped(write_skew, "--model list-append --isolation snapshot-isolation --json").out);
    EXPECT_EQ(passed["verdict"], "pass");
    EXPECT_EQ(passed["allowed"], Json::array({"G2-item"}));
    EXPECT_EQ(passed["strongest_isolation"], "snapshot-isolation");
}

TEST(CheckModels, EachFlagDecidesAVerdictOrIsRefused) {
    const std::string bank = edn_of({"ok read [1 2]"});
    const std::string twice = edn_of({"ok send {:message 1, :offset 0}", "ok poll [[0 1] [1 1]]"});
    const std::string swapped = edn_of(
        {"ok send {:message 1, :offset 1}", "ok send {:message 2, :offset 0}", "ok poll [[0 2] [1 1]]"});
    const std::string locks = edn_of({"ok acquire [:a nil]", "ok acquire [:b nil]"});
    const std::vector<std::tuple<std::string, std::string, int, std::string>> cases{
        {bank, "--model bank --total 3", 0, "PASS"},
        {bank, "--model bank --total -3", 1, "money appeared"},
        {bank, "--model bank", 2, "no other to be compared with"},
        {bank, "--model bank --total 1.5", 3, "--total is '1.5'"},
        {twice, "--model log --allow-reordering", 1, "duplicate message"},
        {twice, "--model log --allow-duplicates", 0, "found, and allowed: duplicate-message"},
        {swapped, "--model log --allow-reordering", 0, "PASS"},
        {locks, "--model mutex --independent", 0, "PASS"},
        {edn_of({"ok acquire", "ok acquire"}), "--model mutex", 1, "acquired while held"},
        {edn_of({"info acquire"}), "--model mutex", 2, "no operation succeeded"},
        {edn_of({"ok write [:a 1]", "ok read [:a 1]"}), "--model register --independent", 0, "PASS"},
        {write_skew, "--model list-append --isolation high", 3, "unknown isolation level 'high'"},
        {bank, "--model bank --isolation serializable", 3, "--isolation is only for --model list-append"},
        {bank, "--model register --total 3", 3, "--total is only for --model bank"},
    };
    for (const auto& [text, options, status, words] : cases) {
        const ProgramRun run = check_piped(text, options);
        EXPECT_EQ(run.status, status) << options << run;
        EXPECT_THAT(run.out + run.err, HasSubstr(words)) << options;
    }
}

}  // namespace
}  // namespace failover
