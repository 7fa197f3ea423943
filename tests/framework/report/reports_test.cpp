#include <failover/report/page/reports.hpp>
#include <tests/support/testing.hpp>

#include "story.hpp"

namespace failover {
namespace {

class ReportsTest : public testing::Test {
protected:
    Json rebuild(const std::string& configuration = "") {
        story.save(dir.path(), configuration);
        return rebuild_reports(dir.path(), "failover").result;
    }

    std::string refusal() const {
        return input_error_of([&] { rebuild_reports(dir.path(), "failover"); });
    }

    // The data inside report.html, up to where a browser would end it.
    Json shown() const {
        const std::string html = read_file(dir / "report.html");
        const std::size_t begin = html.find('>', html.find("<script id=\"data\"")) + 1;
        return Json::parse(html.substr(begin, html.find("</script", begin) - begin));
    }

    Element suite() const { return read_xml(dir / "junit.xml").children.at(0); }

    void write_log(const std::string& text) const {
        fs::create_directories(dir / "logs/n1");
        write_file(dir / "logs/n1/redis.log", text);
    }

    TempDir dir;
    Story story;
};

TEST_F(ReportsTest, AFailureComesWithEvidenceLogsAndTheReplayCommand) {
    story.task("pass");
    story.task("fail");
    story.finish();
    write_log("loading the snapshot\n");
    const Json result = rebuild();

    EXPECT_EQ(Json::parse(read_file(dir / "result.json")), result);
    EXPECT_EQ(result["verdict"], "fail");
    EXPECT_EQ(result["interrupted"], false);
    const Json data = shown();
    EXPECT_EQ(data["result"], result);
    EXPECT_EQ(data["replay"], "failover replay " + dir.path().string());
    EXPECT_EQ(data["episodes"][2]["faults"][0]["evidence"]["ended"][0], 18);
    EXPECT_EQ(data["episodes"][2]["members"][0]["members"][0]["roles"][0], "leader");
    EXPECT_THAT(to_text(data["logs"]), HasSubstr("loading the snapshot"));
}

TEST_F(ReportsTest, TheReplayCommandNamesAFirstFailureBetweenTasksThoughALaterTaskFailed) {
    story.task("pass");
    story.tell("finding", {{"verdict", "fail"}, {"kind", "never-recovered"}, {"message", "it exited"}});
    story.task("fail");
    const Json result = rebuild();
    EXPECT_EQ(result["reason"], "it exited");
    EXPECT_THAT(shown().value("replay_failure", ""),
                testing::EndsWith(" --task " + to_text(result["failed_task"])));
}

TEST_F(ReportsTest, AWorkloadsHeadlineAddsUpItsCountsOverTheTasks) {
    for (const int gaps : {0, 1}) {
        story.task("pass");
        story.events.back()["figures"] = {{"headline", "{sent} sent, {sent_twice:duplicate}"},
                                          {"sent", 20},
                                          {"sent_twice", gaps},
                                          {"longest_outage_ms", 10}};
    }
    EXPECT_EQ(rebuild()["reason"], "2 tasks passed; 40 sent, 1 duplicate; longest outage 0.01 s");
}

TEST_F(ReportsTest, ATaskWithoutAVerdictIsDamageAndNoPass) {
    story.task("fail");
    story.events.back().erase("verdict");
    story.save(dir.path());
    EXPECT_THAT(refusal(), HasSubstr("'verdict' not found"));
}

TEST_F(ReportsTest, LogsAreThoseOfTheMomentOfFailure) {
    story.task("fail");
    story.save(dir.path());
    const auto [result, replay] = rebuild_reports(dir.path(), "failover");
    Reports reports(dir.path(), Config::from_overrides({}));
    write_log("at the failure\n");
    for (const Json& event : story.events) {
        reports.add(event);
    }
    write_log("hours later\n");
    reports.write(result, replay);
    EXPECT_THAT(to_text(shown()["logs"]), HasSubstr("at the failure"));
}

TEST_F(ReportsTest, JunitHasACaseForTheCampaignAndForEachTask) {
    for (const char* const verdict : {"pass", "inconclusive", "fail"}) {
        story.task(verdict);
    }
    story.finish();
    rebuild();
    const Element tests = suite();
    Strings outcomes;
    for (const Element& test : tests.children) {
        outcomes.push_back(test.attributes.at("name") + " " + join(names_of(test.children)));
    }
    EXPECT_THAT(outcomes, ElementsAre("campaign failure", "task 1: crash ", "task 2: crash skipped",
                                      "task 3: crash failure"));
    EXPECT_EQ(tests.attributes.at("tests"), "4");
    EXPECT_EQ(tests.attributes.at("failures"), "2");
    EXPECT_EQ(tests.attributes.at("skipped"), "1");
    EXPECT_EQ(tests.children[1].attributes.at("time"), "0.500");
}

TEST_F(ReportsTest, AnInconclusiveCampaignIsNotGreenInJunit) {
    story.task("inconclusive");
    story.finish();
    rebuild();
    EXPECT_EQ(suite().attributes.at("errors"), "1");
}

TEST_F(ReportsTest, ARunKilledAtAnyMomentIsRebuiltAsInterrupted) {
    story.task("pass");
    story.finish();
    story.save(dir.path());
    const std::string whole = read_file(dir / "events.jsonl");
    for (std::size_t length = 0; length < whole.size(); length += 61) {
        write_file(dir / "events.jsonl", whole.substr(0, length));
        EXPECT_EQ(rebuild_reports(dir.path(), "failover").result.interrupted, true) << length;
        EXPECT_EQ(suite().attributes.at("errors"), "1") << length;
    }
}

TEST_F(ReportsTest, ForeignTextStaysText) {
    const std::string markup = "</script><!--<b a=\"'&amp;]]>{{data}}";
    story.task("fail", markup + "\x01\uFFFF");
    write_log(markup + "\xff\n");
    rebuild();
    EXPECT_THAT(read_file(dir / "report.html"), Not(HasSubstr("<!--")));
    EXPECT_EQ(shown()["rows"][0]["message"], markup + "\x01\uFFFF");
    EXPECT_EQ(suite().children.at(1).children.at(0).attributes.at("message"), markup + " \uFFFD");
}

TEST_F(ReportsTest, SecretsThatAServerEchoesAreHidden) {
    setenv("REPORT_TEST_SECRET", "open-sesame", 1);
    write_file(dir / "password", "swordfish\n");
    story.task("fail", "AUTH swordfish was refused");
    write_log("bad directive: requirepass open-sesame\n");
    rebuild(R"(<property name="client.password.file" value="password"/>
               <cluster><file>requirepass ${env.REPORT_TEST_SECRET}</file></cluster>)");
    const std::string both = read_file(dir / "report.html") + read_file(dir / "junit.xml");
    EXPECT_THAT(both, Not(HasSubstr("swordfish")));
    EXPECT_THAT(both, Not(HasSubstr("open-sesame")));
    EXPECT_THAT(both, HasSubstr("AUTH [client.password.file] was refused"));
    EXPECT_THAT(both, HasSubstr("requirepass ${env.REPORT_TEST_SECRET}"));
}

TEST_F(ReportsTest, WhatIsNoRunIsRefusedAndNothingIsOverwritten) {
    EXPECT_THAT(refusal(), HasSubstr("is not a run directory"));
    write_file(dir / "result.json", "precious");
    story.events[0]["format"] = 2;
    story.save(dir.path());
    EXPECT_THAT(refusal(), HasSubstr("events.jsonl:1: format 2 needs another version"));
    for (const char* const line : {"garbage\n", "{}\n", "[1]\n"}) {
        write_file(dir / "events.jsonl", line);
        EXPECT_THAT(refusal(), HasSubstr("events.jsonl:1: ")) << line;
    }
    EXPECT_EQ(read_file(dir / "result.json"), "precious");
}

Json page_data_of(const Story& story, PageModel::Limits limits) {
    PageModel page(limits);
    for (const Json& event : story.events) {
        page.add(event);
    }
    return page.data();
}

std::vector<int> numbers_of(const Json& items) {
    std::vector<int> numbers;
    for (const Json& item : items) {
        numbers.push_back(item.at("number"));
    }
    return numbers;
}

TEST(PageModel, KeepsTheLatestTasksAndAnEarlyFailure) {
    Story story;
    for (int number = 1; number <= 100; ++number) {
        story.task(number == 3 ? "fail" : "pass");
    }
    const Json data = page_data_of(story, {.rows = 4, .episodes = 2});
    EXPECT_THAT(numbers_of(data["rows"]), ElementsAre(3, 97, 98, 99, 100));
    EXPECT_THAT(numbers_of(data["episodes"]), ElementsAre(3, 99, 100));
}

TEST(PageModel, StaysBoundedWhenEveryTaskFails) {
    Story story;
    for (int number = 1; number <= 100; ++number) {
        story.task("fail");
    }
    EXPECT_THAT(numbers_of(page_data_of(story, {.rows = 4, .episodes = 2})["episodes"]),
                ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 99, 100));
}

TEST(PageModel, ThinsALongTaskWithoutLosingItsSpike) {
    Story story;
    story.begin_task();
    for (int second = 0; second < 2000; ++second) {
        story.load_second(second == 101 ? 9876.5 : 2);
    }
    const Json samples = page_data_of(story, {})["episodes"][1]["series"]["latency"]["p99"];
    EXPECT_LE(samples.size(), 400U);
    EXPECT_TRUE(std::is_sorted(samples.begin(), samples.end()));
    EXPECT_THAT(to_text(samples), HasSubstr("9876.5"));
}

}  // namespace
}  // namespace failover
