#include <set>

#include <fmt/core.h>

#include <tests/machine-failover/support/ticker.hpp>
#include <tests/machine-failover/trials/trials.hpp>

namespace failover {
namespace {

constexpr double memory_target_mib = 20;
constexpr Duration heal_target = 2s;

// A figure of /proc/PID/smaps_rollup.
double mebibytes(pid_t pid, std::string_view name) {
    for (const std::string& line : split(read_file(fmt::format("/proc/{}/smaps_rollup", pid)), '\n')) {
        if (const Strings words = split(line, ' '); words.front() == name) {
            return std::stod(words.at(1)) / 1024;
        }
    }
    throw std::runtime_error(fmt::format("process {} has no {}", pid, name));
}

// Measured after some use, since a process that has done nothing has touched few of its pages.
bool measure_idle_memory() {
    Testbed bed;
    TestNode& node = bed[0];
    node.start_agent(ticker_service("db"));
    node.agent().start_service("db");
    for (int round = 0; round < 100; ++round) {
        node.agent().status();
        node.apply(fmt::format("pause-{}", round), "PauseProcess", {{"service", "db"}});
        node.apply(fmt::format("cut-{}", round), "Partition", {{"peers", "10.77.0.200"}});
        node.agent().heal_all();
    }
    const pid_t agent = node.agent_process().pid();
    const pid_t watchdog = node.hidden_processes("watchdog").at(0).pid;
    const double resident = mebibytes(agent, "Rss:");
    fmt::print("idle agent after 200 faults: {:.1f} MiB resident (target under {})\n", resident,
               memory_target_mib);
    fmt::print(
        "  its watchdog: {:.1f} MiB resident; both, with shared pages split among their users: {:.1f} MiB\n",
        mebibytes(watchdog, "Rss:"), mebibytes(agent, "Pss:") + mebibytes(watchdog, "Pss:"));
    return resident < memory_target_mib;
}

bool measure_kill_trials(int count, std::uint64_t seed) {
    Testbed bed(4);
    std::vector<TrialResult> results = run_kill_trials(bed, count, 10s, seed);
    std::ranges::sort(results, {}, &TrialResult::clean_after);
    std::set<std::string> types;
    int in_time = 0;
    for (const TrialResult& result : results) {
        types.insert(result.type);
        if (result.leftovers.empty() && result.clean_after <= heal_target) {
            ++in_time;
        } else {
            fmt::print("  {} after {}: {}\n", result.type, format_seconds(result.clean_after),
                       result.leftovers.empty() ? "clean, but late" : join(result.leftovers));
        }
    }
    const auto killed = [&](Victim victim) {
        return std::ranges::count(results, victim, &TrialResult::victim);
    };
    fmt::print("kill trials, seed {}: {} of {} clean within {} of the lease's end (target all)\n", seed,
               in_time, count, format_duration(heal_target));
    fmt::print("  {} fault types; killed the controller {}, the agent {}, both {}; {} while applying\n",
               types.size(), killed(Victim::controller), killed(Victim::agent), killed(Victim::both),
               std::ranges::count(results, true, &TrialResult::killed_while_applying));
    fmt::print("  seen clean after: median {}, longest {} ({})\n",
               format_seconds(results.at(results.size() / 2).clean_after),
               format_seconds(results.back().clean_after), results.back().type);
    return in_time == count;
}

}  // namespace
}  // namespace failover

int main(int argc, char** argv) {
    using namespace failover;
    try {
        const bool small = measure_idle_memory();
        const bool clean = measure_kill_trials(argc > 1 ? std::stoi(argv[1]) : 200,
                                               argc > 2 ? std::stoull(argv[2]) : epoch_ms());
        return small && clean ? 0 : 1;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 4;
    }
}
