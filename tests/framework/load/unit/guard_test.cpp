#include <failover/load/run/guard.hpp>
#include <tests/support/testing.hpp>

namespace failover::load {
namespace {

constexpr Second healthy{.successes = 100};
constexpr Second failing{.errors = 100};
constexpr Second stalled{.waiting = 8};
constexpr Second in_fault{.errors = 100, .faulted = true};
constexpr Second without_majority{.errors = 100, .faulted = true, .majority_down = true};

// "REASON at SECOND", or "none".
std::string stop_in(const std::vector<std::pair<int, Second>>& stretches, Duration budget = 0s) {
    Guard guard({0.001, 60s, 0.5, 10s, budget});
    int elapsed = 0;
    for (const auto& [length, second] : stretches) {
        for (int left = length; left > 0; --left) {
            ++elapsed;
            if (const auto stop = guard.add(second)) {
                return stop->reason + " at " + std::to_string(elapsed);
            }
        }
    }
    return "none";
}

TEST(LoadGuard, ALongHealthyStartMasksNothing) {
    EXPECT_EQ(stop_in({{10'000, healthy}, {100, failing}}), "too_many_errors at 10010");
    EXPECT_EQ(stop_in({{10'000, healthy}, {100, stalled}}), "too_low_tps at 10060");
}

TEST(LoadGuard, HalfFailingIsEnoughAndLessIsNot) {
    EXPECT_EQ(stop_in({{100, {50, 50}}}), "too_many_errors at 10");
    EXPECT_EQ(stop_in({{100, {51, 49}}}), "none");
    EXPECT_EQ(stop_in({{5, failing}, {100, {70, 30}}}), "none");
}

TEST(LoadGuard, RecoveryResetsItButChanceDoesNot) {
    EXPECT_EQ(stop_in({{9, failing}, {1, healthy}, {9, failing}}), "none");
    EXPECT_EQ(stop_in({{59, stalled}, {1, {1}}, {59, stalled}}), "none");
    EXPECT_EQ(stop_in({{5, {30, 70}}, {1, {55, 45}}, {9, {30, 70}}}), "too_many_errors at 10");
    EXPECT_EQ(stop_in({{1, failing}, {4, stalled}, {1, failing}, {4, stalled}, {1, failing}}),
              "too_many_errors at 11");
}

TEST(LoadGuard, SecondsInWhichNothingIsAskedDoNotCount) {
    EXPECT_EQ(stop_in({{1, healthy}, {1000, {}}, {1, healthy}}), "none");
}

TEST(LoadGuard, BearsTheCampaignsOwnOutageUpToItsBudget) {
    EXPECT_EQ(stop_in({{5, healthy}, {20, in_fault}, {10, failing}, {1, healthy}}, 30s), "none");
    EXPECT_EQ(stop_in({{5, healthy}, {100, in_fault}}, 30s), "too_many_errors at 36");
    EXPECT_EQ(stop_in({{5, healthy}, {100, without_majority}, {100, failing}}, 30s),
              "too_many_errors at 136");
}

TEST(LoadGuard, DoesNotBlameTheCampaignForAnOutageBeforeOrLongAfterItsFault) {
    EXPECT_EQ(stop_in({{5, failing}, {100, in_fault}}, 30s), "too_many_errors at 10");
    EXPECT_EQ(stop_in({{5, in_fault}, {20, healthy}, {100, failing}}, 30s), "too_many_errors at 35");
}

}  // namespace
}  // namespace failover::load
