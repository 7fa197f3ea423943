// Every place that shows a run's outcome shows the same one.
#include "fixture.hpp"

namespace failover {
namespace {

// The server ends by itself three seconds after the first task has removed its keys, and so has been judged.
constexpr const char* fails_between_tasks = R"xml(
    <property name="system" value="redis"/>
    <property name="action.provider" value="FileActionProvider"/>
    <property name="rounds" value="2"/>
    <property name="task.period" value="9s"/>
    <property name="recovery.timeout" value="1s"/>
    <property name="external.tool" value="NullExternalTool"/>
    <cluster kind="lab">
      <service name="redis" nodes="n1" port="6379">
        <start>redis-server --protected-mode no --save "" &amp;
          until [ -n "$(redis-cli get struck)" ]; do sleep 0.1; done
          until [ "$(redis-cli dbsize)" -le 2 ]; do sleep 0.1; done
          sleep 3; redis-cli shutdown nosave</start>
      </service>
    </cluster>
    <action type="Script" inject="redis-cli -h $FAILOVER_ADDRESSES set struck yes" heal="true"/>)xml";

class OneVerdict : public Nightly {
protected:
    // The last state that the live page gives before it closes.
    static Json watch(const std::string& url) {
        Json state;
        try {
            while (sleep_for(1s)) {
                state = Json::parse(http_get(url + "state"));
            }
        } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the page has closed
        }
        return state;
    }

    // Runs a campaign that fails, and returns the replay command on which all have agreed.
    std::string agreed_replay(const std::string& content) {
        const Receivers receivers;
        Running run(with_keys({"run", workspace.configure(content)},
                              {"output.dir=" + runs.string(), "http.port=0", receivers.webhook_key()}));
        const Json live = watch(run.url());
        EXPECT_EQ(run->wait(60s), 1) << run.said();
        const std::string reason = result()["reason"];
        std::string replay = live.value("replay_failure", "");
        EXPECT_THAT(run.said(), HasSubstr("FAIL: " + reason));
        EXPECT_THAT(run.said(), HasSubstr("replay   " + replay + '\n'));

        EXPECT_EQ(live["result"], result());
        EXPECT_EQ(live["live"]["report"], (fs::canonical(latest) / "report.html").string());
        EXPECT_THAT(read_file(latest / "report.html"), HasSubstr("\"replay_failure\":" + to_text(replay)));
        const Element campaign = read_xml(latest / "junit.xml").children.at(0).children.at(0).children.at(0);
        EXPECT_EQ(campaign.name + campaign.attributes.at("message"), "failure" + reason);
        EXPECT_THAT(campaign.text, testing::EndsWith("replay: " + replay));
        const Json post = receivers.got("post").at(0)["body"];
        EXPECT_EQ(Json({post["verdict"], post["reason"], post["replay"]}), Json({"fail", reason, replay}));

        const Running history({"serve", runs, "-D", "http.port=0"});
        const Json period = Json::parse(http_get(history.url() + "?format=json"));
        EXPECT_EQ(period["totals"]["runs_not_passed"], 1);
        EXPECT_EQ(period["spans"][0]["runs_not_passed"], 1);
        EXPECT_EQ(period["runs"]["rows"][0]["result"], result());
        EXPECT_EQ(period["runs"]["rows"][0]["replay_failure"], replay);
        return replay;
    }
};

TEST_F(OneVerdict, IsShownEverywhereForAFailedTask) {
    EXPECT_THAT(agreed_replay(single_redis_lab() + data_loss), testing::Not(HasSubstr("--task")));
}

TEST_F(OneVerdict, IsShownEverywhereForAFailureBetweenTasksWhichItsReplayRepeats) {
    const std::string replay = agreed_replay(fails_between_tasks);
    ASSERT_EQ(result()["between_tasks"], true) << result();
    EXPECT_EQ(result()["failed_tasks"], 0);
    EXPECT_THAT(replay, testing::EndsWith(" --task " + to_text(result()["failed_task"])));

    const FinishedRun again = workspace.run({"replay", latest, "--task", to_text(result()["failed_task"])});
    EXPECT_EQ(again.status, 1) << again;
    EXPECT_EQ(again.result()["kind"], "never-recovered");
}

}  // namespace
}  // namespace failover
