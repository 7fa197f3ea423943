// Uses the Salt that ../salt/setup.sh installs.
#include <fcntl.h>
#include <fmt/core.h>

#include <tests/framework/load/support/load_process.hpp>
#include <tests/framework/load/support/servers.hpp>

namespace failover::load {
namespace {

TEST(LoadWorkers, StartThroughARealMinion) {
    const char* const cache = std::getenv("FAILOVER_CACHE");
    const fs::path programs =
        (cache != nullptr ? cache : fs::path(std::getenv("HOME")) / ".cache/failover") / "salt/bin";
    const TempDir salt;
    const int port = unused_port();
    const std::string common =
        fmt::format("root_dir: {}\npublish_port: {}\nkeysize: 2048\nenable_fqdns_grains: False\n",
                    salt.path().string(), unused_port());
    write_file(salt / "master",
               fmt::format("{}interface: 127.0.0.1\nret_port: {}\nauto_accept: True\nworker_threads: 3\n",
                           common, port));
    write_file(salt / "minion", fmt::format("{}master: 127.0.0.1\nmaster_port: {}\nid: "
                                            "one.example\nacceptance_wait_time: 1\nlog_level: info\n",
                                            common, port));
    const Descriptor log = open_file(salt / "log", O_WRONLY | O_CREAT | O_APPEND);
    const Subprocess master(
        Command{.argv = {programs / "salt-master", "-c", salt.path()}, .errors = log.get()});
    const Subprocess minion(
        Command{.argv = {programs / "salt-minion", "-c", salt.path()}, .errors = log.get()});
    ASSERT_TRUE(
        wait_for([&] { return read_file(salt / "log").find("ready to receive") != std::string::npos; }, 150s))
        << tail_file(salt / "log", 20);

    const Nginx nginx;
    setenv("SALT_CONFIG_DIR", salt.path().c_str(), 1);
    setenv("PATH", fmt::format("{}:{}", programs.string(), std::getenv("PATH")).c_str(), 1);
    const auto load_from = [&](const std::string& name) {
        const std::string worker = fmt::format(R"(<worker salt="{}" address="127.0.0.1" program="{}"/>)",
                                               name, built_program("failover").string());
        return LoadProcess(fmt::format(R"(<load rate="200" duration="1s"><http url="{}"/>{}</load>)",
                                       nginx.url(), worker + worker))
            .finish();
    };
    const LoadOutcome outcome = load_from("one.example");
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.load["requests"], 200);
    nginx.await_requests(200);

    const LoadOutcome refused = load_from("stranger");
    EXPECT_EQ(refused.status, 3) << refused;
    EXPECT_THAT(refused.output, HasSubstr("worker stranger cannot start"));
}

}  // namespace
}  // namespace failover::load
