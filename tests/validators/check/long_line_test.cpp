// Lines that would take far more memory as JSON values than they do as text.
#include <tests/support/testing.hpp>

namespace failover {
namespace {

// Checks one read of an array that repeats `element` to about `bytes`, with 2 GB of address space.
ProgramRun check_long_read(const std::string& element, std::size_t bytes) {
    std::string text = R"({"process":0,"type":"invoke","f":"read"})"
                       "\n"
                       R"({"process":0,"type":"ok","f":"read","value":[)";
    while (text.size() < bytes) {
        (text += element) += ',';
    }
    const TempDir folder;
    write_file(folder / "h.jsonl", text + "0]}\n");
    return run_program({.argv = {"sh", "-c", R"(ulimit -v 2000000; exec "$0" check --model register "$1")",
                                 built_program("failover"), folder / "h.jsonl"}});
}

TEST(LongLine, PastTheLimitIsBadInput) {
    const ProgramRun run = check_long_read("1234567", 60'000'000);
    EXPECT_EQ(run.status, 3) << run;
    EXPECT_THAT(run.err, HasSubstr("line 2: a line must be shorter than 8 MiB"));
}

TEST(LongLine, WithinTheLimitIsJudged) {
    const ProgramRun run = check_long_read('"' + std::string(100, 'x') + '"', 8'000'000);
    EXPECT_EQ(run.status, 1) << run;
    EXPECT_LT(run.out.size(), 1000);
}

}  // namespace
}  // namespace failover
