#include <failover/campaign/hours.hpp>

#include "fixture.hpp"

namespace failover {
namespace {

std::int64_t at_utc(const std::string& text) {
    cctz::time_point<cctz::seconds> time;
    EXPECT_TRUE(cctz::parse("%Y-%m-%d %H:%M", text, cctz::utc_time_zone(), &time)) << text;
    return time.time_since_epoch().count();
}

std::string span_in_kathmandu(std::int64_t from, std::int64_t to) {
    cctz::time_zone zone;
    EXPECT_TRUE(cctz::load_time_zone("Asia/Kathmandu", &zone));
    return cctz::format("%T-", std::chrono::system_clock::from_time_t(from), zone) +
           cctz::format("%T", std::chrono::system_clock::from_time_t(to), zone);
}

TEST(Hours, FollowTheirZoneIntoSummerTime) {
    for (const char* const text :
         {"Mon-Fri 09:00-17:00 Europe/Berlin", " weekdays  9:00 to 17:00, Europe/Berlin",
          "monday – friday 09:00 – 17:00 Europe/Berlin"}) {
        const Hours hours(text);
        EXPECT_TRUE(hours.open_at(at_utc("2026-03-27 15:59"))) << text;
        EXPECT_FALSE(hours.open_at(at_utc("2026-03-27 16:00"))) << text;
        EXPECT_EQ(hours.next_change(at_utc("2026-03-27 16:00")), at_utc("2026-03-30 07:00")) << text;
        EXPECT_EQ(hours.describe(at_utc("2026-03-30 07:00")), "Mon 2026-03-30 09:00:00 CEST");
    }
}

TEST(Hours, MayCrossMidnightAndAdjoin) {
    const Hours hours("Fri,Sat 22:00-02:00; Sun 02:00-04:00 UTC");
    EXPECT_FALSE(hours.open_at(at_utc("2026-03-27 01:00")));
    EXPECT_TRUE(hours.open_at(at_utc("2026-03-28 01:00")));
    EXPECT_EQ(hours.next_change(at_utc("2026-03-28 23:00")), at_utc("2026-03-29 04:00"));
    EXPECT_EQ(Hours("daily UTC").next_change(0), std::nullopt);
}

TEST(Hours, CloseWhenTheClocksSkipTheirEnd) {
    EXPECT_EQ(Hours("00:00-02:30 Europe/Berlin").next_change(at_utc("2026-03-29 00:00")),
              at_utc("2026-03-29 01:00"));
}

TEST(Hours, MistakesAreNamed) {
    for (const auto& [text, message] : std::map<std::string, std::string>{
             {"Mon-Fri 09:00-17:00 Europe/Berln", "'Europe/Berln' is neither a day nor a time zone"},
             {"Mo-Fr 09:00-17:00", "'Mo-Fr' is not a day"},
             {"9-17", "'9-17' is not a span"},
             {"09:00-25:00", "is not a span"},
             {"09:00-17:00 Sat", "days and then their hours"},
             {"UTC", "days and then their hours"}}) {
        EXPECT_THAT(input_error_of([&] { return Hours(text); }), HasSubstr(message));
    }
}

TEST_F(Nightly, NoFaultIsInForceOutsideTheHours) {
    const std::int64_t opening = epoch_ms() / 1000 + 5;
    const std::int64_t closing = opening + 12;
    const std::string hours = span_in_kathmandu(opening, closing) + " Asia/Kathmandu";
    Running run(campaign(long_pause, {"rounds=0", "action.lease=5s", "schedule.hours=" + hours}));
    ASSERT_TRUE(wait_for(
        [&] { return !events("paused").empty() && events("paused").back()["until"] > closing * 1000; }, 120s))
        << run.said();
    ASSERT_EQ(events("fault_ended").size(), 1U) << run.said();
    EXPECT_GE(events("fault_began")[0]["time"], opening * 1000);
    EXPECT_LT(events("fault_ended")[0]["time"], closing * 1000);
    EXPECT_THAT(run_failover({"status", latest}).out, HasSubstr("outside schedule.hours: waiting until"));
    EXPECT_EQ(run_failover({"stop", latest}).status, 0);
    EXPECT_EQ(run->wait(60s), 0) << run.said();
}

TEST_F(Nightly, ATaskThatTheHoursCutShortRunsAgain) {
    const std::int64_t now = epoch_ms() / 1000;
    const std::string hours =
        span_in_kathmandu(now - 60, now + 10) + " " + span_in_kathmandu(now + 11, now + 600);
    const ProgramRun run =
        run_failover(campaign(R"(<action type="PauseProcess" target="n1" at="8s" duration="100ms"/>)",
                              {"action.lease=3s", "schedule.hours=" + hours + " Asia/Kathmandu"}));
    EXPECT_EQ(run.status, 0) << run;
    const std::vector<Json> finished = events("task_finished");
    ASSERT_EQ(finished.size(), 2U) << run;
    EXPECT_EQ(finished[0]["cut_short"], true);
    EXPECT_EQ(finished[1]["verdict"], "pass");
}

}  // namespace
}  // namespace failover
