#include <failover/history/ledger.hpp>
#include <failover/history/outages.hpp>
#include <tests/support/testing.hpp>

namespace failover::history {
namespace {

// Calls one after another, a second apart. A key's value is its name.
class Accounting : public testing::Test {
protected:
    Call make(Function function, const std::string& key, Completion completion, bool with_value) {
        position_ += 2;
        return {0,
                function,
                completion,
                key,
                with_value ? Json(key) : Json(),
                position_,
                position_ + 1,
                position_ * 500ms,
                position_ * 500ms};
    }

    void play(const Call& call) {
        ledger.began(call);
        ledger.ended(call);
    }

    void write(const std::string& key, Completion how = Completion::ok) {
        play(make(Function::write, key, how, true));
    }
    void remove(const std::string& key, Completion how = Completion::ok) {
        play(make(Function::remove, key, how, false));
    }
    void read(const std::string& key, bool there) { play(make(Function::read, key, Completion::ok, there)); }
    void settle(const std::string& key, bool there) {
        ledger.settle(make(Function::read, key, Completion::ok, there));
    }

    Ledger ledger;

private:
    Position position_ = 0;
};

TEST_F(Accounting, CountsLostWritesAndTheTimeTheyCover) {
    for (const char* key : {"a", "b", "c", "d"}) {
        write(key);
    }
    read("b", false);
    for (const std::string key : {"a", "b", "c", "d"}) {
        settle(key, key == "a" || key == "c");
    }
    EXPECT_THAT(ledger.keys(), IsEmpty());
    const Tally tally = ledger.close();
    EXPECT_EQ(tally.acknowledged, 4);
    EXPECT_EQ(tally.lost.count, 2);
    EXPECT_EQ(tally.lost.plainest->witness.front().key, "b");
    EXPECT_EQ(tally.lost_span->length(), 2s);
    EXPECT_EQ(tally.stale.count, 0);
}

TEST_F(Accounting, AMissIsStaleIfTheChangeLasts) {
    write("a");
    read("a", false);
    read("a", false);
    write("b");
    remove("b");
    read("b", true);
    settle("a", true);
    settle("b", false);
    const Tally tally = ledger.close();
    EXPECT_EQ(tally.stale.count, 3);
    EXPECT_EQ(tally.lost.count + tally.returned.count, 0);
}

TEST_F(Accounting, SplitsUnknownWritesAndBlamesNeither) {
    for (const std::string key : {"late", "later", "never"}) {
        write(key, Completion::info);
        read(key, false);
        settle(key, key != "never");
    }
    const Tally tally = ledger.close();
    EXPECT_EQ(tally.unknown_present, 2);
    EXPECT_EQ(tally.unknown_absent, 1);
    EXPECT_EQ(tally.acknowledged + tally.lost.count + tally.stale.count + tally.inconsistent.count, 0);
}

TEST_F(Accounting, OnlyADeleteThatMayHaveHappenedExcusesAbsence) {
    write("unknown");
    remove("unknown", Completion::info);
    write("refused");
    remove("refused", Completion::fail);
    settle("unknown", false);
    settle("refused", false);
    const Tally tally = ledger.close();
    ASSERT_EQ(tally.lost.count, 1);
    EXPECT_EQ(tally.lost.plainest->witness.front().key, "refused");
}

TEST_F(Accounting, AKeyWithoutAFinalReadIsNotLost) {
    write("a");
    EXPECT_EQ(ledger.close().lost.count, 0);
}

TEST(Outages, ListsEveryLongGapAndTheOneStillOpen) {
    OutageMeter meter(0s, 500ms);
    for (const Time time : {100ms, 200ms, 2200ms, 2300ms, 3000ms}) {
        meter.success(time);
    }
    meter.finish(6s);
    ASSERT_EQ(meter.outages().size(), 3);
    EXPECT_EQ(meter.outages()[0].from, 200ms);
    EXPECT_EQ(meter.outages()[1].length(), 700ms);
    EXPECT_FALSE(meter.still_open(meter.outages()[1]));
    EXPECT_TRUE(meter.still_open(meter.outages()[2]));
    EXPECT_EQ(meter.longest(), 3s);
}

TEST(Outages, KeepsTheLongestOfTooMany) {
    OutageMeter meter(0s, 1s);
    for (int second = 9; second < 1500; ++second) {
        meter.success(second * 1s);
    }
    EXPECT_EQ(meter.outages().size(), OutageMeter::capacity);
    EXPECT_EQ(meter.outages().front().length(), 9s);
}

TEST(Outages, ExcusesAreCountedOnceAndOnlyWhereTheyApply) {
    EXPECT_EQ(time_outside({10s, 20s}, {}), 10s);
    EXPECT_EQ(time_outside({10s, 20s}, {{18s, 30s}, {0s, 11s}, {13s, 15s}, {14s, 16s}, {40s, 50s}}), 4s);
    EXPECT_EQ(time_outside({10s, 20s}, {{0s, 30s}, {12s, 13s}}), 0s);
}

}  // namespace
}  // namespace failover::history
