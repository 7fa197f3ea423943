// A folder of histories that Jepsen saved, with verdicts.tsv: a title, then a file, its model and its verdict
// on each line.
#include <failover/base/json.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

TEST(JepsenHistories, EachGetsItsVerdict) {
    const fs::path folder = JEPSEN_FOLDER;
    const Strings rows = split(read_file(folder / "verdicts.tsv"), '\n');
    ASSERT_GT(rows.size(), 1);
    for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
        const Strings columns = split(*row, '\t');
        const ProgramRun run =
            run_failover({"check", "--model", columns.at(1), "--json", folder / columns.at(0)});
        EXPECT_EQ(parse_json(run.out, run.err)["verdict"], columns.at(2)) << *row;
        EXPECT_THAT(run.err, Not(HasSubstr("cut off"))) << *row;
    }
}

}  // namespace
}  // namespace failover
