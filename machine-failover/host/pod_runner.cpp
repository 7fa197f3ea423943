#include <fstream>
#include <future>

#include <fmt/core.h>
#include <sys/ptrace.h>

#include <failover/base/error.hpp>
#include <machine-failover/host/container_runner.hpp>
#include <machine-failover/host/signals.hpp>
#include <machine-failover/tracer/tracer.hpp>

namespace failover {
namespace {

// The kernel drops a SIGKILL that a namespace sends to its own process 1, but delivers the one that it owes
// a tracee whose tracer ends.
void kill_process_one() {
    // A thread can have only one tracer, and any other is a fault's, which ends with the container anyway.
    if (const auto tracer = identify_process(tracer_of(1).value_or(0))) {
        kill_all({*tracer});
    }
    std::async(std::launch::async, [] {
        check_errno(ptrace(PTRACE_SEIZE, 1, nullptr, PTRACE_O_EXITKILL), "cannot trace process 1");
    }).get();
}

class PodRunner final : public ContainerRunner {
public:
    PodRunner(const Settings& attributes, const ServiceScripts& scripts)
        : ContainerRunner(scripts), container_(attributes.text("pod.container")) {}

    ServiceKind kind() const override { return ServiceKind::pod; }
    bool can_start() const override { return false; }
    bool returns_by_itself() const override { return true; }
    bool request_stop(Duration /*grace*/) const override { return false; }

    pid_t start(const Environment& /*environment*/, Duration /*timeout*/) const override {
        throw std::runtime_error("only kubelet starts a pod's containers");
    }

    void kill_container(const Processes& processes) const override {
        if (processes.front().pid == 1) {
            kill_process_one();
        } else {
            kill_all(processes);
        }
    }

private:
    // kubelet mounts a file of each container's own at its terminationMessagePath. A cgroup would not tell,
    // since the agent may see none.
    bool is_in_container(const ProcessId& process) const {
        const std::string mark = fmt::format("/containers/{}/", container_);
        std::ifstream mounts(fmt::format("/proc/{}/mountinfo", process.pid));
        for (std::string line; std::getline(mounts, line);) {
            if (line.find(mark) != std::string::npos) {
                return true;
            }
        }
        return false;
    }

    // What `kubectl exec` or a probe runs there descends from neither root, and is left alone.
    Processes container_processes() const override {
        const auto is_foreign = [this](const ProcessId& process) { return !is_in_container(process); };
        Processes members = all_processes();
        std::erase_if(members, is_foreign);
        if (members.empty()) {
            throw InputError(fmt::format("no process of container {} can be seen", container_));
        }
        const ProcessId main = std::ranges::min(
            members, {}, [](const ProcessId& process) { return std::pair(process.started, process.pid); });
        Processes found = process_tree(main);
        std::ranges::copy_if(process_tree(identify_process(1).value_or(main)), std::back_inserter(found),
                             [&](const ProcessId& process) {
                                 return contains(members, process) && !contains(found, process);
                             });
        return found;
    }

    std::string container_;
};

}  // namespace

std::unique_ptr<Runner> make_pod_runner(const Settings& attributes, const ServiceScripts& scripts) {
    return std::make_unique<PodRunner>(attributes, scripts);
}

}  // namespace failover
