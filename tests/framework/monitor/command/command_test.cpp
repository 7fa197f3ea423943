#include <fmt/core.h>
#include <linux/perf_event.h>

#include <failover/base/random.hpp>
#include <failover/monitor/event_counter.hpp>
#include <tests/support/testing.hpp>

namespace failover::monitor {
namespace {

// A shell that does some work when told to, and then stays until told to go.
class Worker {
public:
    explicit Worker(const std::string& work, Strings launcher = {}) {
        run_program({.argv = {"mkfifo", "go", "done", "leave"}, .directory = directory_.path()});
        launcher.insert(launcher.end(),
                        {"sh", "-c", "echo $$ > new; mv new pid; read _ < go; " + work + "; read _ < leave"});
        process_.emplace(Command{.argv = launcher, .directory = directory_.path()});
        wait_for([&] { return fs::exists(directory_ / "pid"); }, 30s);
    }

    std::string pid() const { return std::string(trim(read_file(directory_ / "pid"))); }
    // A script that sets it going, and returns when it has written to `done`.
    std::string trigger() const {
        return fmt::format("cd {}; echo > go; cat done", directory_.path().string());
    }
    // What its launcher wrote to `report`.
    Strings leave() {
        write_file(directory_ / "leave", "\n");
        process_->wait(30s);
        return split(read_file(directory_ / "report"), ' ');
    }

private:
    TempDir directory_;
    std::optional<Subprocess> process_;
};

const std::string user_work = "i=0; while [ $i -lt 400000 ]; do i=$((i+1)); done";

Json monitored(Strings arguments, int status = 0) {
    arguments.insert(arguments.begin(), {"monitor", "--json"});
    const ProgramRun run = run_failover(arguments);
    EXPECT_EQ(run.status, status) << run;
    return parse_json(run.out, "the output");
}

TEST(MonitorCommand, AgreesWithGnuTime) {
    Worker worker(user_work + "; dd if=/dev/zero of=/dev/null bs=200M count=40; echo > done",
                  {"/usr/bin/time", "-o", "report", "-f", "%U %S %M %R"});
    const Json figures = monitored({"--pid", worker.pid(), "--", "sh", "-c", worker.trigger()});
    const Strings timed = worker.leave();
    ASSERT_EQ(timed.size(), 4);
    const auto expect_near = [](double ours, double theirs) { EXPECT_NEAR(ours, theirs, theirs * 0.05); };
    expect_near(figures["cpu_user_ms"].get<double>() + figures["cpu_system_ms"].get<double>(),
                (std::stod(timed[0]) + std::stod(timed[1])) * 1000);
    // Both count in hundredths of a second, and the monitor adds two such counts.
    EXPECT_NEAR(figures["cpu_user_ms"], std::stod(timed[0]) * 1000, std::stod(timed[0]) * 50 + 20);
    expect_near(figures["peak_resident_bytes"], std::stod(timed[2]) * 1024);
    EXPECT_NEAR(figures["minor_faults"], std::stod(timed[3]), std::stod(timed[3]) * 0.05 + 500);
    expect_near(figures["write_bytes"], 8000.0 * (1 << 20));
    EXPECT_GT(figures["cpu_rate"], 0);
    EXPECT_EQ(figures["instructions"].is_null(), figures["cycles_source"] == "estimate");
    RecordProperty("gnu_time", join(timed));
    RecordProperty("monitor", to_text({figures["cpu_user_ms"], figures["cpu_system_ms"],
                                       figures["peak_resident_bytes"], figures["minor_faults"]}));
}

TEST(MonitorCommand, WaitsUntilWorkThatOutlastsTheCommandHasSettled) {
    Worker worker("echo > done; " + user_work + "; " + user_work + "; echo finished > report");
    const Json figures = monitored(
        {"--pid", worker.pid(), "--settle", "--settle-cpu", "0.01", "--", "sh", "-c", worker.trigger()});
    EXPECT_EQ(figures["settled"], true);
    EXPECT_EQ(process_state(identify_process(std::stoi(worker.pid())).value()), 'S');
    EXPECT_GT(figures["cpu_user_ms"], 100);
}

TEST(MonitorCommand, SaysWhenCpuUseNeverSettles) {
    const Subprocess busy(shell_command("while :; do :; done"));
    EXPECT_EQ(monitored({"--pid", std::to_string(busy.pid()), "--settle", "--settle-cpu", "0", "--duration",
                         "1200ms"},
                        2)["settled"],
              false);
}

TEST(MonitorCommand, FollowsANameAcrossARestart) {
    const TempDir directory;
    const std::string name = random_token(10);
    fs::create_symlink(find_program("sleep").value(), directory / name);
    const Subprocess first(Command{.argv = {directory / name, "600"}});
    const Json figures =
        monitored({"--name", name, "--interval", "100ms", "--", "sh", "-c",
                   fmt::format("kill {}; {} 1; exit 5", first.pid(), (directory / name).string())},
                  1);
    EXPECT_EQ(figures["restarts"], 1);
    EXPECT_EQ(figures["command_status"], 5);
    EXPECT_THAT(figures["series"], Not(IsEmpty()));
}

TEST(MonitorCommand, EndsWithItsProcess) {
    const Subprocess sleeper(Command{.argv = {"sleep", "2"}});
    const ProgramRun run = run_failover({"monitor", "--pid", std::to_string(sleeper.pid())});
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.out, HasSubstr("resident     0.0 MiB at the end"));
}

TEST(MonitorCommand, BadInputGetsStatus3AndItsCause) {
    const std::string own = std::to_string(getpid());
    const std::vector<std::pair<Strings, std::string>> cases{
        {{"monitor"}, "--pid or --name"},
        {{"monitor", "--pid", "99999999"}, "no process 99999999"},
        {{"monitor", "--name", "nobody-runs-it"}, "no process is called"},
        {{"monitor", "--pid", own, "--duration", "soon"}, "--duration: 'soon'"},
        {{"monitor", "--pid", own, "--", "/absent"}, "cannot start /absent"}};
    for (const auto& [arguments, cause] : cases) {
        const ProgramRun run = run_failover(arguments);
        EXPECT_EQ(run.status, 3) << run;
        EXPECT_THAT(run.err, HasSubstr(cause));
    }
}

// Virtual machines seldom have hardware counters, so the kernel's own count of CPU time stands in for one.
TEST(MonitorCounter, CoversChildrenThatStartLater) {
    Worker worker("(" + user_work + "); echo > done");
    const Processes shell{identify_process(std::stoi(worker.pid())).value()};
    EventCounter nanoseconds(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, false);
    EventCounter absent(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_MAX + 100, false);
    nanoseconds.attach(shell);
    absent.attach(shell);
    EXPECT_EQ(absent.total(), std::nullopt);
    if (!nanoseconds.total()) {
        GTEST_SKIP() << "this user may not open performance counters";
    }
    run_program(shell_command(worker.trigger()));
    const ProcessUsage usage = usage_of(shell);
    const auto spent = static_cast<double>(usage.cpu_user_ms + usage.cpu_system_ms);
    EXPECT_NEAR(static_cast<double>(*nanoseconds.total()) / 1e6, spent, spent / 2);
}

}  // namespace
}  // namespace failover::monitor
