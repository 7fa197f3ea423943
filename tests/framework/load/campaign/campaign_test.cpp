#include <cmath>

#include <fmt/core.h>

#include <tests/framework/load/support/load_process.hpp>

namespace failover::load {
namespace {

// Servers that know nothing of each other, and one round of `actions`.
std::string redis_lab(const std::string& nodes, const std::string& actions) {
    return fmt::format(R"(
        <property name="rounds" value="1"/>
        <property name="action.provider" value="FileActionProvider"/>
        <cluster lab="true">
          <service name="redis" nodes="{}" port="6379">
            <start>redis-server --protected-mode no --appendonly yes --appendfsync always</start>
            <ready>redis-cli ping</ready>
          </service>
        </cluster>
        <task name="task">{}</task>)",
                       nodes, actions);
}

const Strings quick_stops{"-D", "load.stop.error.window=1s", "-D", "budget.outage=2s"};

TEST(LoadCampaign, ThreeWorkersInNamespacesAgreeWithTheirSamples) {
    const TempDir logs;
    std::string workers;
    for (const char* const node : {"n1", "n2", "n3"}) {
        workers += fmt::format(R"(<worker node="{}" jtl="{}"/>)", node, (logs / node).string());
    }
    const LoadOutcome outcome =
        LoadProcess(
            redis_lab(
                "n1,n2,n3",
                R"(<action type="PauseProcess" service="redis" target="n1" at="500ms" duration="3s"/>)") +
                R"(<load connections="6" rate="900"><redis address="n1">PING</redis>)" + workers + "</load>",
            {}, "run")
            .finish();
    ASSERT_EQ(outcome.status, 0) << outcome;

    std::vector<double> latencies;
    for (const char* const node : {"n1", "n2", "n3"}) {
        const CsvRows samples = read_csv_rows(logs / node);
        EXPECT_NEAR(3 * static_cast<double>(samples.size()), outcome.load["requests"],
                    outcome.load["requests"].get<double>() / 10);
        for (const auto& sample : samples) {
            latencies.push_back(std::stod(sample.at("elapsed")));
        }
    }
    std::ranges::sort(latencies);
    ASSERT_EQ(outcome.load["requests"], latencies.size());
    for (const auto& [name, fraction] : {std::pair{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}}) {
        const double exact =
            latencies.at(std::lround(std::ceil(fraction * static_cast<double>(latencies.size()))) - 1);
        // The log has whole milliseconds.
        EXPECT_NEAR(outcome.load["latency_ms"][name], exact, std::max(exact / 100, 1.0)) << name;
        RecordProperty(name,
                       fmt::format("{} against {}", outcome.load["latency_ms"][name].get<double>(), exact));
    }
    EXPECT_GE(outcome.load["latency_ms"]["p99"], 2500);
}

TEST(LoadCampaign, ShowsAFaultInTheLoadAndTheMonitorAndAReplayRepeatsIt) {
    LoadProcess campaign(
        redis_lab("n1",
                  R"(<action type="KillProcess" service="redis" target="n1" at="1s" duration="3500ms"/>)") +
            R"(<property name="system" value="redis"/>
               <load connections="2" rate="100" order="sequence"><counter name="n"/>
                 <client name="put" operation="write" key="k${n}" value="v${n}"/>
                 <client name="check" operation="read" key="k${n}" contains="v${n}"/></load>)",
        quick_stops, "run");
    const auto expect_the_fault = [](const Json& result) {
        ASSERT_EQ(result["load"]["faults"].size(), 1);
        const Json& fault = result["load"]["faults"][0];
        EXPECT_EQ(fault["type"], "KillProcess");
        EXPECT_GT(fault["before"]["requests"], 50);
        EXPECT_EQ(fault["before"]["errors"], 0);
        EXPECT_GT(fault["during"]["errors"], 300);
        EXPECT_GT(fault["after"]["throughput"], 0);
        EXPECT_GE(fault["longest_outage_ms"], 3400);
        EXPECT_TRUE(result["load"]["stop_reason"].is_null());

        const Json& redis = result["resources"]["services"].at(0);
        EXPECT_EQ(redis["node"], "n1");
        EXPECT_EQ(redis["restarts"], 1);
        EXPECT_GT(redis["write_bytes"], 0);
        EXPECT_GT(redis["resident_bytes"], 1 << 20);
    };
    const LoadOutcome outcome = campaign.finish();
    ASSERT_EQ(outcome.status, 0) << outcome;
    expect_the_fault(outcome.result);

    const LoadOutcome replayed = LoadProcess("", {campaign.run_dir()}, "replay").finish();
    ASSERT_EQ(replayed.status, 0) << replayed;
    expect_the_fault(replayed.result);
}

TEST(LoadCampaign, AnOutageOverItsBudgetStopsTheCampaignAndHealsTheFault) {
    LoadProcess campaign(
        redis_lab("n1,n2,n3",
                  R"(<action type="KillProcess" service="redis" target="n1" at="1s" duration="1h"/>)") +
            R"(<load rate="100"><redis address="n1">PING</redis></load>)",
        quick_stops, "run");
    const LoadOutcome outcome = campaign.finish();
    ASSERT_EQ(outcome.status, 1) << outcome;
    EXPECT_EQ(outcome.load["stop_reason"], "too_many_errors");
    EXPECT_THAT(outcome.result["reason"].get<std::string>(), HasSubstr("too_many_errors"));
    EXPECT_GT(outcome.result["resources"]["services"].at(0)["processes"], 0);
}

}  // namespace
}  // namespace failover::load
