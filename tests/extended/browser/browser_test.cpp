#include "browser.hpp"

#include <csignal>

#include "../../framework/report/story.hpp"

namespace failover {
namespace {

void expect_lost_write(const std::string& page) {
    EXPECT_THAT(page, HasSubstr("✕ fail"));
    EXPECT_THAT(page, HasSubstr("acknowledged writes lost after killing redis on n1"));
    EXPECT_THAT(
        page, testing::ContainsRegex("class=\"operation ok change\"[^>]*>write \"v[0-9]+(~[0-9]+)?\" → ok<"));
    EXPECT_THAT(page, testing::ContainsRegex("class=\"operation ok read\"[^>]*>read → nothing<"));
    EXPECT_THAT(page, HasSubstr("class=\"bar fault\""));
    EXPECT_THAT(page, HasSubstr("class=\"bar leader\""));
    EXPECT_THAT(page, HasSubstr("Latency, ms"));
    EXPECT_THAT(page, HasSubstr("✓ proven"));
}

TEST(RunInABrowser, FollowsAFailingCampaignFromTheLivePageToTheReport) {
    const Workspace workspace;
    const fs::path run_dir = workspace / "run";
    const fs::path file = workspace.configure(single_redis_lab() + R"(
        <action type="KillProcess" target="n1" at="1s" duration="500ms"/>
        <load connections="2" rate="50"><client operation="write" key="k"/></load>)");
    Browser browser;
    Running campaign({"run", file, "--out", run_dir, "-D", "var.appendonly=no", "-D", "http.port=0", "-D",
                      "rounds=2", "-D", "task.period=10m", "-D", "on.failure=continue"});
    const std::string url = campaign.url();
    browser.open(url);
    ASSERT_TRUE(browser.shows("Show task 1, which failed")) << campaign.said();
    browser.click_link("Show task 1");
    EXPECT_TRUE(browser.shows("Findings of task 1"));
    EXPECT_TRUE(browser.shows("The last health check passed"));
    expect_lost_write(browser.main_html());
    browser.inspect("live");
    browser.open("about:blank");
    Command scrape =
        shell_command("curl -fsSO --noproxy '*' " + url + "metrics && promtool check metrics < metrics");
    scrape.directory = workspace.path();
    const CommandResult promtool = run_command(scrape, 60s);
    EXPECT_TRUE(promtool.ok()) << promtool.describe();

    campaign->signal(SIGTERM);
    ASSERT_EQ(campaign->wait(120s), 143);
    browser.open(report_url(run_dir));
    browser.inspect("report");
    const std::string report = browser.main_html();
    expect_lost_write(report);
    EXPECT_THAT(report, HasSubstr("Interrupted"));
    EXPECT_THAT(report, HasSubstr("Ready to accept connections"));
    EXPECT_THAT(report, HasSubstr("replay " + run_dir.string()));

    const std::string result = read_file(run_dir / "result.json");
    fs::remove(run_dir / "result.json");
    EXPECT_EQ(run_failover({"report", run_dir}).status, 0);
    EXPECT_EQ(read_file(run_dir / "result.json"), result);
}

TEST(RunInABrowser, ARunThatWasKilledAfterAPassIsNotAnnouncedAsAPass) {
    Story story;
    story.task("pass");
    const TempDir dir;
    story.save(dir.path());
    EXPECT_THAT(run_failover({"report", dir.path()}).out, testing::StartsWith("INTERRUPTED: 1 task passed"));

    Browser browser;
    browser.open(report_url(dir.path()));
    EXPECT_THAT(browser.texts_of("h1 .badge"), testing::ElementsAre("■ interrupted"));
    EXPECT_THAT(to_text(browser.run("return document.title")), HasSubstr("INTERRUPTED"));
}

TEST(RunInABrowser, ShowsTheOneFailureAmongTenThousandTasksAndItsMarkupAsText) {
    Story story;
    for (int number = 1; number <= 10'000; ++number) {
        story.task(number == 1234 ? "fail" : "pass", "</script><img src=x>");
    }
    story.finish();
    const TempDir dir;
    story.save(dir.path());
    ASSERT_EQ(run_failover({"report", dir.path()}).status, 0);
    EXPECT_LT(fs::file_size(dir / "report.html"), 3'000'000U);

    Browser browser;
    browser.open(report_url(dir.path()));
    const std::string page = browser.main_html();
    EXPECT_THAT(page, HasSubstr("Findings of task 1234"));
    EXPECT_THAT(page, HasSubstr("&lt;/script&gt;&lt;img src=x&gt;"));
    EXPECT_THAT(page, Not(HasSubstr("<img")));
    EXPECT_THAT(page, HasSubstr("page 1 of 400"));
    EXPECT_LT(page.size(), 100'000U);

    browser.open(report_url(dir.path()) + "#task-5000");
    EXPECT_TRUE(browser.shows("Findings of task 5000"));
    EXPECT_THAT(browser.text_of("#witness"), HasSubstr("The page keeps no more of this task"));
    EXPECT_EQ(browser.text_of("#timeline") + browser.text_of("#faults"), "");
}

}  // namespace
}  // namespace failover
