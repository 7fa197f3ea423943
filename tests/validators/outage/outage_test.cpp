// The outage figure against a pause of a real Redis, whose true length the test reads from /proc.
#include <fcntl.h>

#include <failover/base/proc.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

constexpr std::string_view paused_redis = R"(<configuration>
  <property name="system" value="redis"/>
  <property name="rounds" value="1"/>
  <property name="action.provider" value="FileActionProvider"/>
  <cluster lab="true">
    <service name="redis" nodes="n1" port="6379">
      <start>redis-server --bind ${node.address} --protected-mode no --save ""</start>
    </service>
  </cluster>
  <task name="pause"><action type="PauseProcess" service="redis" target="n1" duration="1700ms"/></task>
</configuration>)";

// Something happened between the two.
struct Moment {
    Instant earliest;
    Instant latest;
};

Moment await_change(const std::function<bool()>& changed) {
    Instant unchanged = Clock::now();
    const auto look = [&] {
        const Instant now = Clock::now();
        const bool result = changed();
        unchanged = result ? unchanged : now;
        return result;
    };
    EXPECT_TRUE(wait_for(look, 60s, {}, 1ms));
    return {unchanged, Clock::now()};
}

std::optional<ProcessId> await_redis_under(pid_t controller) {
    std::optional<ProcessId> server;
    const ProcessId root = identify_process(controller).value();
    wait_for(
        [&] {
            for (const ProcessId& process : descendants_of(root)) {
                server = process_name(process) == "redis-server" ? process : server;
            }
            return server || !is_alive(root);
        },
        60s);
    return server;
}

TEST(OutageFigure, IsWithin50MillisecondsOfAPause) {
    const TempDir folder;
    write_file(folder / "Failover.xml", paused_redis);
    const Descriptor log = open_file(folder / "log", O_WRONLY | O_CREAT);
    Subprocess campaign(
        {.argv = {built_program("failover"), "run", folder / "Failover.xml", "--out", folder / "run"},
         .output = log.get(),
         .errors = log.get()});
    const std::optional<ProcessId> redis = await_redis_under(campaign.pid());
    ASSERT_TRUE(redis) << read_file(folder / "log");
    const Moment paused = await_change([&] { return process_state(*redis) == 'T'; });
    const Moment resumed = await_change([&] { return process_state(*redis) != 'T'; });
    ASSERT_EQ(campaign.wait(60s), 0) << read_file(folder / "log");

    const Duration outage(
        parse_json(read_file(folder / "run/result.json"), "result")["longest_outage_ms"].get<int>());
    std::cout << "outage " << outage.count() << " ms, pause "
              << between(paused.latest, resumed.latest).count() << " ms\n";
    EXPECT_GE(outage.count(), (between(paused.latest, resumed.earliest) - 50ms).count());
    EXPECT_LE(outage.count(), (between(paused.earliest, resumed.latest) + 50ms).count());

    // The clients' time-outs during the pause are unknown writes, and the saved history must bear them.
    for (const fs::directory_entry& history : fs::directory_iterator(folder / "run/history")) {
        EXPECT_EQ(run_failover({"check", "--model", "register", history.path()}).status, 0);
    }
}

}  // namespace
}  // namespace failover
