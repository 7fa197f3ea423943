#include <future>

#include "troubled.hpp"

namespace failover {
namespace {

class TroubledAgent : public Troubled {
protected:
    // Returns the property that sends the campaign through it. It obeys the file `garble`.
    std::string start_garbler() {
        fleet.launch("garbler",
                     {.argv = {"/usr/bin/python3", source_path("tests/framework/own-faults/garbler.py"),
                               node.address}});
        await([&] { return fs::exists(dir / "listening"); });
        return property("var.agent", "http://127.0.0.1:9000");
    }
};

TEST_F(TroubledAgent, HangsWhileAFaultIsInForce) {
    start(long_pause + property("action.lease", "3s") + property("action.timeout", "2s"));
    await_events("fault_applied", 2);
    node.agent_process().signal(SIGSTOP);
    await([&] { return !redis_is_paused(); });
    await_events("fault_ended", 2);
    node.agent_process().signal(SIGCONT);
    // Unless it was stopped with a lock in its hand, and so was resumed in time to answer.
    const bool resumed = events("fault_ended")[1]["healed"];
    expect_ending(resumed ? "inconclusive" : "error", "n1: no answer to (DELETE|PUT) .* timed out");
}

TEST_F(TroubledAgent, HangsForGoodDuringRecovery) {
    start(fmt::format(
              "<action type='Script' inject='touch mark; kill -STOP {}' heal='rm mark' duration='100ms'/>",
              node.agent_process().pid()) +
          property("action.timeout", "2s") + property("recovery.timeout", "2s"));
    expect_ending("error", "cannot tell whether the cluster is healthy: lost the agent on n1: no answer");
}

TEST_F(TroubledAgent, DiesBetweenTasks) {
    start(property("task.period", "10m") + property("recovery.timeout", "2s"));
    await_events("task_finished", 1);
    node.kill_agent();
    stop();
    campaign->wait(120s);
    node.restart_agent();
    expect_ending("error", "lost the agent on n1: no answer");
}

TEST_F(TroubledAgent, RestartsWhileAFaultIsInForce) {
    start(R"(<task><action id="pause" type="PauseProcess" until="wait"/>
             <action id="wait" type="Script" inject="true" prove="test -e restarted" after="pause" duration="100ms"/>
             </task>)");
    await_events("fault_applied", 2);
    node.restart_agent();
    EXPECT_TRUE(redis_is_paused());
    write_file(dir / "restarted", "");
    expect_ending("inconclusive", "the agent on n1 restarted");
}

TEST_F(TroubledAgent, AnswersNonsenseNowAndThen) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"html PUT /v1/faults/", "status 200, '<html> <body>Welcome"},
        {"types DELETE /v1/faults/", R"(status 200, '{"proven": "yes")"},
        {"evidence DELETE /v1/faults/", R"(status 200, '{"proven": true, "evidence": 7)"},
        {"huge DELETE /v1/faults/", "more than 8 MiB"},
        {"endless GET /v1/status", "more than 8 MiB"},
        {"types GET /v1/status", R"("proven":"yes")"}};
    std::string tasks;
    for (const auto& [order, message] : cases) {
        tasks += fmt::format(R"(<task><action id="pause" type="PauseProcess" until="order.end"/>
            <action id="order" type="Script" inject="echo {} >new; mv new garble" after="pause" duration="20ms"/>
            </task>)",
                             order);
    }
    start(start_garbler() + tasks + property("rounds", std::to_string(cases.size() + 1)));
    expect_ending("inconclusive", "6 of 7 tasks inconclusive.* does not answer like an agent");
    for (std::size_t index = 0; index < cases.size(); ++index) {
        EXPECT_THAT(events("task_finished").at(index + 1)["findings"][0].value("message", ""),
                    HasSubstr(cases[index].second));
    }
}

TEST_F(TroubledAgent, ThatIsStoppedWithALockIsResumedByTheWatchdog) {
    // The agent holds the fault's lock for as long as this service takes to stop.
    node.start_agent(R"(<service name="slow" dir="."><run>
        trap 'touch stopping; until test -e go; do sleep 0.02; done; exit' TERM
        touch up; while :; do sleep 0.02; done</run></service>)");
    const auto await_file = [&](const char* name) {
        return wait_for([&] { return fs::exists(node.dir / name); }, 30s);
    };
    node.agent().start_service("slow");
    ASSERT_TRUE(await_file("up"));
    [[maybe_unused]] const auto applied =
        std::async(std::launch::async, [&] { node.apply("a", "StopProcess", {{"service", "slow"}}, 500ms); });
    ASSERT_TRUE(await_file("stopping"));
    node.agent_process().signal(SIGSTOP);
    fs::remove(node.dir / "up");
    write_file(node.dir / "go", "");
    EXPECT_TRUE(await_file("up")) << "the service is started again";
    EXPECT_THAT(records_in(node.dir / "state/audit.jsonl", "resumed"), Not(IsEmpty()));
}

}  // namespace
}  // namespace failover
