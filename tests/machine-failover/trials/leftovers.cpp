#include <array>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include <machine-failover/host/supervisor.hpp>
#include <tests/machine-failover/support/ticker.hpp>
#include <tests/machine-failover/trials/trials.hpp>

namespace failover {
namespace {

// The line of /proc/PID/FILE that begins with `start`; empty if the process has gone.
std::string proc_line(pid_t pid, std::string_view file, std::string_view start) {
    std::ifstream lines(fmt::format("/proc/{}/{}", pid, file));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(start)) {
            return line;
        }
    }
    return {};
}

void search_service(const TestNode& node, Strings& found) {
    if (!ticks(node, "volume/db/tick", 250ms)) {
        found.emplace_back("the service makes no progress");
        return;
    }
    // The service's own pid file is stale if it last started during a disk fault.
    const pid_t pid = read_supervisor_state(node.dir / "state/services/db.json").command.pid;
    for (const auto& [file, start] :
         {std::pair("status", "TracerPid"), std::pair("limits", "Max open files")}) {
        if (const std::string line = proc_line(pid, file, start); line != proc_line(getpid(), file, start)) {
            found.push_back(fmt::format("the service has '{}'", line));
        }
    }
}

void search_volume(const TestNode& node, Strings& found) {
    std::error_code unmounted;
    for (const auto& entry : fs::directory_iterator(node.dir / "volume/db", unmounted)) {
        if (entry.path().stem() != "tick") {
            found.push_back("the file " + entry.path().string());
        }
    }
    if (const fs::space_info space = fs::space(node.dir / "volume"); space.available < space.capacity / 2) {
        found.emplace_back("a full volume");
    }
}

void search_clock(const TestNode& node, Strings& found) {
    std::array<std::int64_t, 2> version_and_offset{};
    std::ifstream(node.dir / "state/db.clock", std::ios::binary)
        .read(reinterpret_cast<char*>(version_and_offset.data()), sizeof version_and_offset);
    if (version_and_offset[1] != 0) {
        found.emplace_back("a shifted clock");
    }
}

}  // namespace

std::vector<TrialFault> prepare_for_trials(TestNode& node) {
    node.start_agent(fmt::format(
        R"(<property name="volume.dir" value="volume"/><property name="volume.size" value="32m"/>
           <service name="db" dir="volume/db" port="7000"><run><![CDATA[{}]]></run></service>)",
        "while :; do date > /dev/null; sleep 0.1; done & " +
            ticker_script("tick")));  // `date` is for ClockSkew
    fs::create_directory(node.dir / "volume/db");
    node.agent().start_service("db");
    // Or a power loss would take the directory itself.
    node.shell("sync --file-system volume");

    std::vector<TrialFault> faults{
        {"PauseProcess"},
        {"Partition", {{"peers", "10.77.0.200"}}},
        {"DiskFull"},
        {"KillProcess"},
        {"NetworkDelay", {{"delay", "20ms"}}},
        {"DiskError"},
        {"CrashLoop", {{"up", "100ms"}, {"down", "50ms"}}},
        {"NetworkFlap", {{"down", "100ms"}, {"up", "50ms"}}},
        {"PowerLoss"},
        {"StopProcess", {{"grace", "200ms"}}},
        {"NetworkDown"},
        {"DiskSlow"},
        {"RestartProcess", {{"grace", "200ms"}}},
        {"NetworkLoss"},
        {"DiskReadOnly"},
        {"Reboot", {{"downtime", "200ms"}}},
        {"CpuThrottle"},
        {"DiskBurn", {{"rate", "4m"}, {"size", "1m"}}},
        {"MemoryPressure", {{"size", "8m"}}},
        {"ExhaustFileDescriptors", {{"spare", "8"}}},
    };
    const AgentStatus status = node.agent().status();
    std::erase_if(faults,
                  [&](const TrialFault& fault) { return !status.obstacle(fault.type, "db").empty(); });
    for (TrialFault& fault : faults) {
        if (fault_type(fault.type).service != ServiceUse::none) {
            fault.params["service"] = "db";
        }
    }
    return faults;
}

Strings leftovers_on(const TestNode& node) {
    Strings found;
    search_service(node, found);
    search_volume(node, found);
    search_clock(node, found);
    for (const char* const command : {"helper", "tracer"}) {
        if (!node.hidden_processes(command).empty()) {
            found.push_back(fmt::format("a {} process", command));
        }
    }
    const CommandResult tables = run_command(node.inside({.argv = {"nft", "list", "tables"}}), 30s);
    if (!tables.ok() || !tables.output.empty()) {
        found.push_back("nft " + tables.describe());
    }
    return found;
}

}  // namespace failover
