#include <set>

#include <failover/workload/values.hpp>

#include "live_fixture.hpp"

namespace failover::workload {
namespace {

TEST(Values, HaveTheirSizeAndComeBackAsTheirShortForm) {
    for (std::size_t size = 1; size < 70; ++size) {
        const std::string value = sized_value("v12", {size});
        const std::string bytes = full_value("t/k", value);
        EXPECT_EQ(bytes.size(), std::max<std::size_t>(size, 3));
        EXPECT_THAT(bytes, testing::MatchesRegex("v12[A-P]*"));
        EXPECT_EQ(short_value("t/k", bytes), value);
    }
    EXPECT_EQ(short_value("t/k", full_value("t/k", "r1~64") + "r2" + full_value("t/k", "r3~9")),
              "r1~64r2r3~9");
}

TEST(Values, NoDamageLeavesTheShortFormAsItWas) {
    const std::string bytes = full_value("t/k", "v12~40");
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        EXPECT_NE(short_value("t/k", bytes.substr(0, at)), "v12~40");
        for (int letter = 0; letter < 256; ++letter) {
            std::string changed = bytes;
            changed[at] = static_cast<char>(letter);
            EXPECT_EQ(short_value("t/k", changed) == "v12~40", changed == bytes);
            EXPECT_NE(short_value("t/k", bytes + static_cast<char>(letter)), "v12~40");
        }
    }
    EXPECT_NE(short_value("t/k", "v12~40"), "v12~40");
    EXPECT_NE(short_value("another-task/k", bytes), "v12~40");
    EXPECT_LT(short_value("t/k", std::string(100'000, '?')).size(), 100);
}

TEST_F(LiveValidatorTest, WritesEverySizeAndKeepsItsHistoryShort) {
    configure({"client.value.size=1,300,64k"});
    begin_task();
    fault(Bug::none);
    recover();
    std::set<std::size_t> sizes;
    for (const auto& [key, value] : store.contents()) {
        sizes.insert(value.size() < 10 ? 1 : value.size());
    }
    EXPECT_THAT(sizes, ElementsAre(1, 300, 65536));
    EXPECT_EQ(outcome_of(verdict()), "pass");
    for (const std::string& line : split(read_file(history_of(1)), '\n')) {
        ASSERT_LT(line.size(), 300) << line;
    }
}

TEST_F(LiveValidatorTest, SaysHowAValueWasDamaged) {
    configure({"client.value.size=1,256"});
    const std::map<Bug, std::string> wordings{{Bug::cuts_values, "was cut to 100 of its 256 bytes"},
                                              {Bug::pads_values, "was padded beyond its 256 bytes"},
                                              {Bug::changes_one_byte, "was changed at byte 100 of 256"},
                                              {Bug::swaps_values, "was swapped for "}};
    for (const auto& [bug, wording] : wordings) {
        const Judgement judgement = task_with(bug);
        ASSERT_EQ(outcome_of(judgement), "fail value-never-written") << wording;
        EXPECT_THAT(judgement.worst()->message, HasSubstr(wording));
        EXPECT_FALSE(saved_history_holds());
    }
}

class BadWorkloadSetting : public StoreTest, public testing::WithParamInterface<std::string> {};

TEST_P(BadWorkloadSetting, IsRefusedByName) {
    const std::string error = input_error_of([&] {
        configure({GetParam()});
        registry.validators.at("MemoryDataValidator").make(*context);
    });
    EXPECT_THAT(error, HasSubstr(split(GetParam(), '=')[0]));
}

INSTANTIATE_TEST_SUITE_P(Settings, BadWorkloadSetting,
                         testing::Values("client.value.size=16,257k", "client.value.size=0",
                                         "client.value.size=large", "client.value.size=,", "client.count=0",
                                         "client.count=1001", "client.rate=0.5"));

}  // namespace
}  // namespace failover::workload
