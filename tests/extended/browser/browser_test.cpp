#include <csignal>

#include <fcntl.h>

#include <failover/campaign_testing/workspace.hpp>

#include "../../framework/report/story.hpp"

namespace failover {
namespace {

// The page's <main> once its scripts have run for three of its seconds. Anything on its console fails the
// test.
std::string rendered(const std::string& url) {
    const TempDir profile;
    const ProgramRun browser =
        run_program({.argv = {"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                              "--disable-background-networking", "--no-proxy-server",
                              "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                              "--enable-logging=stderr", "--user-data-dir=" + profile.path().string(),
                              "--virtual-time-budget=3000", "--dump-dom", url}});
    EXPECT_EQ(browser.status, 0) << browser.err;
    EXPECT_THAT(browser.err, Not(HasSubstr(":CONSOLE")));
    const std::size_t begin = browser.out.find("<main>");
    return browser.out.substr(begin, browser.out.find("</main>") - begin);
}

std::string report_url(const fs::path& run_dir) {
    return "file://" + (run_dir / "report.html").string();
}

void expect_lost_write(const std::string& page) {
    EXPECT_THAT(page, HasSubstr("✕ fail"));
    EXPECT_THAT(page, HasSubstr("acknowledged writes lost after killing redis on n1"));
    EXPECT_THAT(page, testing::ContainsRegex("class=\"operation ok change\"[^>]*>write \"v[0-9]+\" → ok<"));
    EXPECT_THAT(page, testing::ContainsRegex("class=\"operation ok read\"[^>]*>read → nothing<"));
    EXPECT_THAT(page, HasSubstr("class=\"bar fault\""));
    EXPECT_THAT(page, HasSubstr("class=\"bar leader\""));
    EXPECT_THAT(page, HasSubstr("Latency, ms"));
    EXPECT_THAT(page, HasSubstr("✓ proven"));
}

TEST(Browser, FollowsAFailingCampaignFromTheLivePageToTheReport) {
    const Workspace workspace;
    const fs::path run_dir = workspace / "run";
    const fs::path file = workspace.configure(single_redis_lab() + R"(
        <action type="KillProcess" target="n1" at="1s" duration="500ms"/>
        <load connections="2" rate="50"><client operation="write" key="k"/></load>)");
    const Descriptor errors = open_file(workspace / "errors", O_WRONLY | O_CREAT);
    Subprocess campaign(
        {.argv = {built_program("failover"), "run", file, "--out", run_dir, "-D", "var.appendonly=no", "-D",
                  "http.port=0", "-D", "rounds=2", "-D", "task.period=10m", "-D", "on.failure=continue"},
         .errors = errors.get()});
    ASSERT_TRUE(
        wait_for([&] { return read_file(workspace / "errors").find(" fail: ") != std::string::npos; }, 120s))
        << read_file(workspace / "errors");
    const std::string said = read_file(workspace / "errors");
    const std::size_t at = said.find("http://127.0.0.1:");
    const std::string url = said.substr(at, said.find('\n', at) - at);

    const std::string live = rendered(url);
    EXPECT_THAT(live, HasSubstr("href=\"#task-1\">Show task 1, which failed"));
    EXPECT_THAT(live, HasSubstr("The last health check passed"));
    expect_lost_write(live);
    Command scrape =
        shell_command("curl -fsSO --noproxy '*' " + url + "metrics && promtool check metrics < metrics");
    scrape.directory = workspace.path();
    const CommandResult promtool = run_command(scrape, 60s);
    EXPECT_TRUE(promtool.ok()) << promtool.describe();

    campaign.signal(SIGTERM);
    ASSERT_EQ(campaign.wait(120s), 143);
    const std::string report = rendered(report_url(run_dir));
    expect_lost_write(report);
    EXPECT_THAT(report, HasSubstr("Interrupted"));
    EXPECT_THAT(report, HasSubstr("Ready to accept connections"));
    EXPECT_THAT(report, HasSubstr("replay " + run_dir.string()));

    const std::string result = read_file(run_dir / "result.json");
    fs::remove(run_dir / "result.json");
    EXPECT_EQ(run_failover({"report", run_dir}).status, 0);
    EXPECT_EQ(read_file(run_dir / "result.json"), result);
}

TEST(Browser, ShowsTheOneFailureAmongTenThousandTasksAndItsMarkupAsText) {
    Story story;
    for (int number = 1; number <= 10'000; ++number) {
        story.task(number == 1234 ? "fail" : "pass", "</script><img src=x>");
    }
    story.finish();
    const TempDir dir;
    story.save(dir.path());
    ASSERT_EQ(run_failover({"report", dir.path()}).status, 0);
    EXPECT_LT(fs::file_size(dir / "report.html"), 3'000'000U);

    const std::string page = rendered(report_url(dir.path()));
    EXPECT_THAT(page, HasSubstr("Findings of task 1234"));
    EXPECT_THAT(page, HasSubstr("&lt;/script&gt;&lt;img src=x&gt;"));
    EXPECT_THAT(page, Not(HasSubstr("<img")));
    EXPECT_THAT(page, HasSubstr("page 1 of 400"));
    EXPECT_LT(page.size(), 100'000U);
}

}  // namespace
}  // namespace failover
