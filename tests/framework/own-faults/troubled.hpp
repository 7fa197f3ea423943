// A campaign against one Redis on a host that outlives it, so that a fault left behind would show. Its first
// task passes, and whatever goes wrong does so later.
#pragma once

#include <csignal>

#include <fmt/core.h>

#include <failover/base/database.hpp>
#include <tests/framework/support/workspace.hpp>
#include <tests/machine-failover/fleet/fleet.hpp>

namespace failover {

class Troubled : public ::testing::Test {
protected:
    static constexpr const char* brief_pause = "<action type='PauseProcess' duration='100ms'/>";
    static constexpr const char* long_pause = "<action type='PauseProcess' duration='10m'/>";

    void SetUp() override {
        node.start_agent(R"(<service name="redis" port="6379" dir=".">
            <run>exec redis-server --protected-mode no --save ''</run></service>)");
        redis_ = identify_process(node.agent().start_service("redis").pid.value()).value();
        fs::create_directory(runs);
    }

    // `elements` hold the later tasks, and can replace any property.
    void start(const std::string& elements, const Strings& arguments = {}) {
        const fs::path file = dir / "campaign.xml";
        write_file(file, fmt::format(R"(<configuration>
            <property name="system" value="redis"/>
            <property name="rounds" value="2"/>
            <property name="task.period" value="0"/>
            <property name="client.rate" value="200"/>
            <property name="action.provider" value="FileActionProvider"/>
            <property name="action.lease" value="10m"/>
            <property name="policy" value="OneByOneActionPolicy"/>
            <property name="safety.max.nodes" value="1"/>
            <property name="agent.token.file" value="token"/>
            <property name="output.dir" value="runs"/>
            <property name="heal.dir" value="owed"/>
            <property name="http.port" value="-1"/>
            <property name="var.agent" value="{}"/>
            <cluster>
              <node name="n1" address="{}" agent="${{var.agent}}"/>
              <service name="redis" port="6379"/>
            </cluster>{}{}</configuration>)",
                                     node.endpoint().url, node.address, brief_pause, elements));
        Command command{.argv = {built_program("failover"), "run", file}, .environment = environment};
        command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
        campaign = &fleet.launch("campaign", command);
    }

    std::string said() const { return read_file(dir / "campaign.log"); }
    std::vector<Json> events(const std::string& kind) const {
        return records_in(latest / "events.jsonl", kind);
    }

    void await(const std::function<bool()>& condition) const {
        if (!wait_for(condition, 60s)) {
            throw std::runtime_error("waited in vain; the campaign said:\n" + said());
        }
    }

    void await_events(const std::string& kind, std::size_t count) const {
        await([&] { return events(kind).size() >= count; });
    }

    bool redis_is_paused() const { return is_stopped(redis_); }
    void stop() const { write_file(latest / "stop", ""); }

    // What every case must show: its verdict, its message, no fault left, and the first task's result.
    void expect_ending(const std::string& verdict, const std::string& pattern) {
        ASSERT_EQ(campaign->wait(120s), verdict == "error" ? 4 : 2) << said();
        const Json result = Json::parse(read_file(latest / "result.json"));
        EXPECT_EQ(result["verdict"], verdict);
        EXPECT_THAT(result.value("reason", ""), testing::ContainsRegex(pattern));
        EXPECT_THAT(said(), HasSubstr(result.value("reason", ""))) << "the summary gives the reason";
        EXPECT_FALSE(result.contains("violation")) << "the cluster is not to blame: " << said();
        expect_healed();
        expect_first_task_kept();
    }

    Fleet fleet{1};
    TestNode& node = fleet[0];
    const fs::path dir = fleet.dir();
    const fs::path runs = dir / "runs";
    const fs::path latest = runs / "latest";
    // A script's fault is this file.
    const fs::path mark = dir / "mark";
    std::map<std::string, std::string> environment;
    Subprocess* campaign = nullptr;

private:
    void expect_healed() {
        EXPECT_FALSE(redis_is_paused());
        EXPECT_FALSE(fs::exists(mark));
        node.agent_process().signal(SIGCONT);
        EXPECT_THAT(node.agent().list(), IsEmpty());
        for (const ProcessId& process : all_processes()) {
            EXPECT_NE(process_name(process), "sleep") << "a script was left running";
        }
    }

    void expect_first_task_kept() const {
        const Json first = records_in(latest / "tasks.jsonl", "finished").at(0);
        EXPECT_EQ(first["verdict"], "pass");
        const fs::path history = latest / first["figures"].value("history", "");
        EXPECT_EQ(run_failover({"check", "--model", "register", history}).status, 0);
        Database store(runs / "failover.db");
        EXPECT_EQ(store.query("PRAGMA integrity_check")[0][0], "ok");
        EXPECT_EQ(store.query("SELECT verdict FROM tasks WHERE time = ?", Json::array({first["timestamp"]})),
                  Json::parse(R"([["pass"]])"));
    }

    ProcessId redis_;
};

}  // namespace failover
