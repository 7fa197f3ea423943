#include <httplib.h>

#include <failover/web/live_page.hpp>
#include <tests/framework/support/workspace.hpp>

#include "../report/story.hpp"

namespace failover {
namespace {

std::unique_ptr<LivePage> open_page(const Strings& overrides,
                                    const Declarations& keys = LivePage::settings()) {
    const Config config = Config::from_overrides(overrides);
    return LivePage::open(config, config.settings(keys));
}

class LivePageTest : public testing::Test {
protected:
    // Passes on what the story has told since the last request.
    httplib::Response get(const std::string& path, const httplib::Headers& headers = {}) {
        for (const Json& event : std::exchange(story.events, {})) {
            page->add(event);
        }
        const httplib::Result result = httplib::Client("127.0.0.1", page->port()).Get(path, headers);
        return result ? *result : httplib::Response();
    }

    Json bean(int index) { return Json::parse(get("/jmx").body)["beans"][index]; }
    std::string port() const { return std::to_string(page->port()); }

    std::unique_ptr<LivePage> page = open_page({"http.port=0"});
    Story story;
};

TEST_F(LivePageTest, ShowsTheFaultInForceAndTheLoadAsTheyHappen) {
    story.begin_task();
    story.load_second(42);
    EXPECT_THAT(get("/").body, HasSubstr("killing redis"));
    const Json state = Json::parse(get("/state").body);
    EXPECT_EQ(state["properties"]["http.port"], "0");
    EXPECT_FALSE(state["episodes"][1]["faults"][0].contains("ended"));
    EXPECT_EQ(state["episodes"][1]["series"]["latency"]["p99"][0][1], 42);
    EXPECT_THAT(
        split(get("/metrics").body, '\n'),
        testing::IsSupersetOf({"failover_faults_in_force 1", "failover_load_latency_p99_seconds 0.042",
                               "failover_member_leader{node=\"n1\",service=\"redis\"} 1"}));
}

TEST_F(LivePageTest, AReplyWithStatus200IsWhole) {
    const httplib::Response reply = get("/jmx", {{"Range", "bytes=0-9"}});
    EXPECT_EQ(reply.status, 200);
    EXPECT_TRUE(Json::accept(reply.body)) << reply.body;
}

TEST_F(LivePageTest, MetricsCountFinishedTasks) {
    story.task("pass");
    story.task("fail");
    EXPECT_THAT(
        split(get("/metrics").body, '\n'),
        testing::IsSupersetOf({"failover_tasks_total{verdict=\"fail\"} 1", "failover_faults_in_force 0",
                               "failover_actions_total{type=\"KillProcess\",success=\"true\"} 2",
                               "failover_acknowledged_writes_total 100", "failover_data_consistent 0",
                               "failover_last_task_outage_seconds 1.5"}));
}

TEST_F(LivePageTest, JmxDescribesTheLastFinishedTask) {
    EXPECT_EQ(bean(0)["ActionNumber"], 0);
    story.task("pass");
    story.begin_task();
    const Json task = bean(0);
    EXPECT_EQ(task["StartTimestamp"], 1'700'000'000'200);
    EXPECT_EQ(task["StartTime"], "2023-11-14 22:13:20");
    EXPECT_EQ(task["ActionNumber"], 1);
    EXPECT_EQ(task["ActionsInfo"],
              Json::parse(R"([{"name":"KillProcess","success":true,"consumeTime":250}])"));
}

TEST_F(LivePageTest, JmxTellsHealthFromConsistency) {
    const auto status = [&] {
        return std::pair<int, int>(bean(1)["ClusterHealthy"], bean(1)["DataConsistent"]);
    };
    story.task("pass");
    EXPECT_EQ(status(), std::pair(1, 1));
    story.begin_task();
    story.end_task("fail", "no leader", "never-recovered");
    EXPECT_EQ(status(), std::pair(0, 1));
    story.task("fail");
    story.task("pass");
    EXPECT_EQ(status(), std::pair(1, 0));
}

TEST_F(LivePageTest, IsReadOnly) {
    EXPECT_EQ(httplib::Client("127.0.0.1", page->port()).Post("/")->status, 405);
    EXPECT_EQ(get("/Failover.xml").status, 404);
}

TEST_F(LivePageTest, ATokenGuardsEveryRouteAndIsNeverShown) {
    const TempDir dir;
    write_file(dir / "token", "swordfish\r\n");
    page = open_page({"http.port=0", "http.token.file=" + (dir / "token").string()});
    story.tell("note", {{"message", "a server said swordfish"}});
    for (const char* const path : {"/", "/state", "/metrics", "/jmx"}) {
        EXPECT_EQ(get(path).status, 401) << path;
        EXPECT_EQ(get(path, {{"Authorization", "Bearer swordfisH"}}).status, 401) << path;
        EXPECT_EQ(get(path, {httplib::make_basic_authentication_header("failover", "swordfish")}).status,
                  200);
        const httplib::Response response = get(path, {{"Authorization", "Bearer swordfish"}});
        EXPECT_EQ(response.status, 200) << path;
        EXPECT_THAT(response.body, Not(HasSubstr("swordfish"))) << path;
    }
}

TEST_F(LivePageTest, ATakenDefaultPortGivesWayToAFreeOne) {
    Declarations keys = LivePage::settings();
    find_named(keys, "http.port")->fallback = port();
    const int taken = page->port();
    page = open_page({}, keys);
    EXPECT_NE(page->port(), taken);
    EXPECT_EQ(get("/jmx").status, 200);
}

TEST_F(LivePageTest, ABusyPortThatWasAskedForStopsARunButNotADryRun) {
    Workspace workspace;
    const fs::path file = source_path("conf/examples/etcd/Failover.xml");
    const FinishedRun run = workspace.run({"run", file, "-D", "http.port=" + port()});
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.err, HasSubstr("cannot listen on port " + port() + " of 127.0.0.1: it is in use"));
    EXPECT_FALSE(fs::exists(run.dir));
    EXPECT_EQ(workspace.run({"run", file, "--dry-run", "-D", "http.port=" + port()}).status, 0);
}

TEST_F(LivePageTest, MinusOneTurnsItOff) {
    EXPECT_EQ(open_page({"http.port=-1"}), nullptr);
}

TEST_F(LivePageTest, AStalledClientHoldsUpNeitherOthersNorTheEnd) {
    const Descriptor stalled(socket(AF_INET, SOCK_STREAM, 0));
    const sockaddr_in address{AF_INET, htons(page->port()), {htonl(INADDR_LOOPBACK)}};
    ASSERT_EQ(connect(stalled.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    write_all(stalled.get(), "GET / HTTP/1.1\r\n");
    EXPECT_EQ(get("/jmx").status, 200);
    const int port_before = page->port();
    page.reset();
    // The client is still connected and unanswered, and the port is free again.
    char reply = 0;
    EXPECT_EQ(recv(stalled.get(), &reply, 1, MSG_DONTWAIT), -1);
    EXPECT_NE(open_page({"http.port=" + std::to_string(port_before)}), nullptr);
    // Lets the thread that serves it finish before the program does.
    shutdown(stalled.get(), SHUT_WR);
    while (recv(stalled.get(), &reply, 1, 0) > 0) {
    }
}

}  // namespace
}  // namespace failover
