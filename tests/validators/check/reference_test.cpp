// A folder of reference histories with verdicts.tsv: a file name and its verdict on each line.
#include <failover/base/json.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

Json check_register(const fs::path& file) {
    const ProgramRun run = run_failover({"check", "--model", "register", "--json", file});
    return parse_json(run.out, run.err);
}

TEST(ReferenceHistories, EachGetsItsVerdictAndEachWitnessFailsByItself) {
    const fs::path folder = REFERENCE_FOLDER;
    const TempDir scratch;
    const Strings rows = split(read_file(folder / "verdicts.tsv"), '\n');
    ASSERT_THAT(rows, Not(IsEmpty()));
    for (const std::string& row : rows) {
        const Strings columns = split(row, '\t');
        const Json report = check_register(folder / columns.at(0));
        EXPECT_EQ(report["verdict"], columns.at(1)) << row;
        if (report.contains("witness")) {
            std::string witness;
            for (const Json& line : report["witness"]) {
                witness += to_text(line) + "\n";
            }
            write_file(scratch / "witness.jsonl", witness);
            EXPECT_EQ(check_register(scratch / "witness.jsonl")["verdict"], "fail") << row;
        }
    }
}

}  // namespace
}  // namespace failover
