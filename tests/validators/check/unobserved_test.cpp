// A history that breaks no rule passes only if something observed its writes.
#include <tests/support/testing.hpp>

#include "../history/script.hpp"

namespace failover {
namespace {

// Each part is the calls of a key of its own.
ProgramRun check_keys(const std::string& model, const Strings& parts) {
    std::string text;
    for (std::size_t key = 0; key < parts.size(); ++key) {
        for (const std::string& line : split(history::in_turn(parts[key]), '\n')) {
            text += R"({"key":)" + std::to_string(key) + ',' + line.substr(1) + '\n';
        }
    }
    const TempDir folder;
    write_file(folder / "h.jsonl", text);
    return run_failover({"check", "--model", model, folder / "h.jsonl"});
}

TEST(UnobservedWrites, MakeASetInconclusive) {
    const ProgramRun run = check_keys("set", {"add 1; fail read"});
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, HasSubstr("no successful read followed the add of line 1"));
    EXPECT_EQ(check_keys("set", {"add 1"}).status, 2);
    EXPECT_EQ(check_keys("set", {"add 1; read [1]; add 2"}).status, 2);
    Strings keys(9, "add 1; read [1]; info add 2; fail add 3");
    EXPECT_EQ(check_keys("set", keys).status, 0);
    keys.emplace_back("add 1");
    EXPECT_EQ(check_keys("set", keys).status, 2);
}

TEST(UnobservedWrites, MakeRegistersInconclusiveUnlessTheyAreFewAndNoReadFailed) {
    EXPECT_EQ(check_keys("register", {"write 1; write 2"}).status, 2);
    EXPECT_EQ(check_keys("register", {"read; write 1"}).status, 2);
    EXPECT_EQ(check_keys("register", {"write 1; read 1", "write 1"}).status, 2);
    EXPECT_EQ(check_keys("register", {"write 1; read 1; write 2", "write 1; cas [1,2]"}).status, 0);
    Strings keys(9, "write 1; read 1");
    keys.emplace_back("write 1");
    const ProgramRun warned = check_keys("register", keys);
    EXPECT_EQ(warned.status, 0) << warned;
    EXPECT_THAT(warned.err, HasSubstr("no successful read followed the write of line 37"));
    keys.back() = "write 1; info read";
    EXPECT_EQ(check_keys("register", keys).status, 2);
}

TEST(UnobservedWrites, OneNumberAloneIsInconclusive) {
    EXPECT_EQ(check_keys("monotonic", {"next 1; fail next"}).status, 2);
}

TEST(UnobservedWrites, DoNotHideAViolation) {
    EXPECT_EQ(check_keys("set", {"add 1", "add 1; read []"}).status, 1);
}

}  // namespace
}  // namespace failover
