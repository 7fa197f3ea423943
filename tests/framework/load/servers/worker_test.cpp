#include <csignal>
#include <set>

#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/proc.hpp>
#include <tests/framework/load/support/load_process.hpp>
#include <tests/framework/load/support/servers.hpp>

namespace failover::load {
namespace {

// Leaves its pid in `pid_file`.
std::string traceable_worker(const std::string& name, const fs::path& pid_file) {
    return fmt::format(R"(<worker name="{}" command="sh -c 'echo $$ > {}; exec &quot;$@&quot;' sh"/>)", name,
                       pid_file.string());
}

ProcessId process_in(const fs::path& pid_file) {
    return identify_process(std::stoi(read_file(pid_file))).value();
}

std::string load_with(const Nginx& nginx, const std::string& duration, const std::string& workers) {
    return fmt::format(
        R"(<load connections="6" threads="2" rate="300" duration="{}"><counter name="n"/><http url="{}${{n}}"/>{}</load>)",
        duration, nginx.url(), workers);
}

void expect_each_request_once(const Nginx& nginx, const LoadOutcome& outcome) {
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.load["requests"], 300);
    nginx.await_requests(300);
    const Strings log = nginx.log();
    EXPECT_EQ(log.size(), 300);
    EXPECT_EQ(std::set(log.begin(), log.end()).size(), 300);
}

TEST(LoadWorkers, StartOverSshAndShareTheRate) {
    const TempDir keys;
    const int port = unused_port();
    for (const char* const key : {"host", "user"}) {
        run_program({.argv = {"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", keys / key}});
    }
    write_file(keys / "known", fmt::format("[127.0.0.1]:{} {}", port, read_file(keys / "host.pub")));
    // In namespaces of its own, sshd is an ordinary user with one account, and needs nothing from the
    // machine.
    write_file(keys / "passwd", fmt::format("load:x:1000:1000::{}:/bin/sh\n", keys.path().string()));
    const Subprocess sshd(Command{
        .argv = {"unshare",
                 "-Urm",
                 "sh",
                 "-c",
                 R"(mount --bind passwd /etc/passwd && exec unshare --map-user=1000 --map-group=1000 "$@")",
                 "sh",
                 find_program("sshd").value(),
                 "-D",
                 "-f",
                 "/dev/null",
                 "-h",
                 keys / "host",
                 "-o",
                 fmt::format("ListenAddress=127.0.0.1:{}", port),
                 "-o",
                 "PidFile=none",
                 "-o",
                 "StrictModes=no",
                 "-o",
                 "AuthorizedKeysFile=user.pub"},
        .directory = keys.path(),
        .errors = STDERR_FILENO});
    await_port(port);

    const Nginx nginx;
    const std::string worker = fmt::format(R"(<worker ssh="load@127.0.0.1:{}" program="{}"/>)", port,
                                           built_program("failover").string());
    LoadProcess load(
        load_with(nginx, "1s", worker + worker),
        {"-D", "ssh.key=" + (keys / "user").string(), "-D", "ssh.known.hosts=" + (keys / "known").string()});
    expect_each_request_once(nginx, load.finish());
}

TEST(LoadWorkers, ListenWhenTheirLauncherGivesNoStream) {
    // A stand-in for Salt, which runs the command here and prints its output as Salt does.
    const TempDir programs;
    write_file(programs / "salt", "#!/bin/sh\necho \"$3: $(sh -c \"$5\")\"\n", 0755);
    setenv("PATH", fmt::format("{}:{}", programs.path().string(), std::getenv("PATH")).c_str(), 1);
    const Nginx nginx;
    const std::string worker = fmt::format(R"(<worker salt="minion" address="127.0.0.1" program="{}"/>)",
                                           built_program("failover").string());
    expect_each_request_once(nginx, LoadProcess(load_with(nginx, "1s", worker + worker + worker)).finish());
}

TEST(LoadWorkers, ALostOneIsReportedAndTheRestGoOn) {
    const Nginx nginx;
    const TempDir pids;
    LoadProcess load(load_with(nginx, "2s",
                               traceable_worker("killed", pids / "1") +
                                   traceable_worker("frozen", pids / "2") +
                                   traceable_worker("well", pids / "3")));
    nginx.await_requests(30);
    send_signal(process_in(pids / "1"), SIGKILL);
    send_signal(process_in(pids / "2"), SIGSTOP);
    const LoadOutcome outcome = load.finish();
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.load["generator"]["problems"].get<Strings>(),
                testing::UnorderedElementsAre(HasSubstr("worker killed was lost"),
                                              HasSubstr("worker frozen was lost")));
    EXPECT_GE(outcome.load["requests"], 200);
}

TEST(LoadWorkers, StopWhenTheControllerDiesOrFallsSilent) {
    for (const int signal : {SIGKILL, SIGSTOP}) {
        const Nginx nginx;
        const TempDir pids;
        LoadProcess load(load_with(nginx, "10m", traceable_worker("w", pids / "1")));
        nginx.await_requests(10);
        const ProcessId worker = process_in(pids / "1");
        load.signal(signal);
        EXPECT_TRUE(wait_for([&] { return !is_alive(worker); }, 30s)) << signal;
        send_signal(worker, SIGKILL);
    }
}

TEST(LoadWorkers, OneThatCannotStartKeepsAllFromSending) {
    const Nginx nginx;
    const std::vector<std::pair<std::string, std::string>> cases{
        {R"(<worker command="env" program="/absent/failover"/>)", "/absent/failover"},
        {R"(<worker command="env" jtl="/absent/samples.jtl"/>)", "/absent/samples.jtl"},
        {R"(<worker command="echo Welcome to this host"/>)", "Welcome to this host"},
        {R"(<worker node="n1"/>)", "only in a campaign"}};
    for (const auto& [worker, cause] : cases) {
        const LoadOutcome outcome =
            LoadProcess(load_with(nginx, "1s", R"(<worker command="env"/>)" + worker)).finish();
        EXPECT_EQ(outcome.status, 3) << outcome;
        EXPECT_THAT(outcome.output, HasSubstr(cause));
    }
    EXPECT_THAT(nginx.log(), IsEmpty());
}

}  // namespace
}  // namespace failover::load
