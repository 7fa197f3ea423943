#include <failover/base/database.hpp>
#include <machine-failover/host/ledger.hpp>
#include <machine-failover/host/lock.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

class LedgerTest : public testing::Test {
protected:
    TempDir dir;
    fs::path file = dir / "ledger.db";
    Ledger ledger{file};
};

TEST_F(LedgerTest, AnotherConnectionSeesTheWholeRecord) {
    ledger.add(
        {.id = "a", .type = "T", .params = {{"k", "it's"}}, .record = {{"n", 1}}, .network = 4026531840U},
        60s, true);
    const LedgerEntry entry = Ledger(file).in_force().at(0);
    EXPECT_EQ(entry.params.at("k"), "it's");
    EXPECT_EQ(entry.record.at("n"), 1);
    EXPECT_EQ(entry.network, 4026531840U);
    EXPECT_GT(entry.lease_left, 0ms);
}

TEST_F(LedgerTest, ALeaseThatRanOutCannotBeRenewed) {
    ledger.add({.id = "a"}, 60s, false);
    ledger.mark_active("a", {}, 60s);
    EXPECT_TRUE(ledger.renew("a", 0ms));
    EXPECT_FALSE(ledger.renew("a", 60s));
}

TEST_F(LedgerTest, HoldsAndHelpersEndWithTheirFault) {
    ledger.add({.id = "a"}, 60s, false);
    ledger.set_hold("db", HoldKind::down, {"a", {{7, 9}}});
    EXPECT_TRUE(ledger.add_helper("a", {8, 9}));
    EXPECT_THAT(ledger.holds("db", HoldKind::down).at(0).processes, ElementsAre(ProcessId{7, 9}));
    ledger.mark_healing("a", {}, 0ms);
    EXPECT_FALSE(ledger.add_helper("a", {10, 9}));
    ledger.mark_ended("a", {true});
    EXPECT_TRUE(ledger.holds("db", HoldKind::down).empty());
    EXPECT_TRUE(ledger.helpers("a").empty());
}

TEST_F(LedgerTest, ARebootEndsEveryLeaseAndForgetsItsProcesses) {
    ledger.add({.id = "a"}, 1h, false);
    ledger.set_hold("db", HoldKind::down, {"a", {{7, 9}}});
    ledger.add_helper("a", {8, 9});
    ledger.take_claim({"token", "owner"}, 1h);
    for (const std::string table : {"faults", "holds", "helpers", "claim"}) {
        Database(file).run_script("UPDATE " + table + " SET boot = 'earlier'");
    }
    EXPECT_EQ(ledger.in_force().at(0).lease_left, 0ms);
    EXPECT_TRUE(ledger.holds("db", HoldKind::down).empty());
    EXPECT_TRUE(ledger.helpers("a").empty());
    EXPECT_TRUE(ledger.take_claim({"other", "owner"}, 1h));
}

TEST_F(LedgerTest, ForgetsOnlyOldFaultsThatHaveEnded) {
    ledger.add({.id = "held"}, 1h, false);
    ledger.mark_ended("old", {true});
    Database(file).run_script("INSERT INTO faults (number, id, state) VALUES (10002, 'new', 'ended')");
    EXPECT_TRUE(ledger.find("held"));
    EXPECT_FALSE(ledger.find("old"));
    EXPECT_TRUE(ledger.find("new"));
}

TEST_F(LedgerTest, ALaterFormatOrADamagedFileIsRefused) {
    Database(file).run_script("PRAGMA user_version = 2");
    EXPECT_THAT(input_error_of([&] { Ledger{file}; }), HasSubstr("has format 2"));
    write_file(dir / "other.db", std::string(4096, 'x'));
    EXPECT_THAT(input_error_of([&] { Ledger{dir / "other.db"}; }), HasSubstr("not a database"));
}

TEST(NamedLock, ExcludesOnlyTheSameName) {
    const TempDir dir;
    std::optional<NamedLock> held(std::in_place, dir / "locks", "a", 0ms);
    EXPECT_THROW(NamedLock(dir / "locks", "a", 5ms), LockBusy);
    EXPECT_NO_THROW(NamedLock(dir / "locks", "b", 0ms));
    held.reset();
    EXPECT_NO_THROW(NamedLock(dir / "locks", "a", 0ms));
}

}  // namespace
}  // namespace failover
