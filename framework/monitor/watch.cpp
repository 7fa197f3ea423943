#include <fmt/core.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/privileges.hpp>
#include <failover/monitor/watch.hpp>

namespace failover::monitor {
namespace {

// The kernel keeps no more of a name.
constexpr std::size_t longest_process_name = 15;

}  // namespace

Watch::Watch(pid_t pid) : Watch(identify_process(pid), {}, fmt::format("there is no process {}", pid)) {}

Watch::Watch(const std::string& name) : Watch({}, name, fmt::format("no process is called '{}'", name)) {}

Watch::Watch(std::optional<ProcessId> root, const std::string& name, const std::string& missing)
    : root_(root),
      name_(name.substr(0, longest_process_name)),
      cycles_(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, is_real_root()),
      instructions_(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, is_real_root()) {
    if (read().figures.processes == 0) {
        throw InputError(missing);
    }
}

std::map<std::uint64_t, Processes> Watch::find_trees() const {
    Processes roots = root_ ? Processes{*root_} : Processes();
    if (!name_.empty()) {
        roots = all_processes();
        std::erase_if(roots, [&](const ProcessId& process) {
            return process.pid == getpid() || process_name(process) != name_;
        });
    }
    // Oldest first, so that a worker with its parent's name is found in the parent's tree.
    std::ranges::stable_sort(roots, {}, &ProcessId::started);
    std::map<std::uint64_t, Processes> trees;
    Processes seen;
    for (const ProcessId& root : roots) {
        for (const ProcessId& process : contains(seen, root) ? Processes() : process_tree(root)) {
            if (process.pid != getpid() && !contains(seen, process)) {
                seen.push_back(process);
                trees[root.started].push_back(process);
            }
        }
    }
    return trees;
}

Usage Watch::read() {
    std::vector<ProcessUsage> readings;
    Processes present;
    for (const auto& [started, tree] : find_trees()) {
        // The rest of a tree that is already counted has inherited the counters.
        if (!contains(counted_, tree.front())) {
            cycles_.attach(tree);
            instructions_.attach(tree);
        }
        present.insert(present.end(), tree.begin(), tree.end());
        readings.push_back(usage_of(tree));
    }
    counted_ = std::move(present);
    const Usage step = account_.add(readings, Clock::now());
    total_.append(step);
    return step;
}

Json Watch::figures() const {
    Json figures = figures_of(total_);
    const auto cycles = cycles_.total();
    const auto instructions = instructions_.total();
    if (cycles && instructions) {
        figures.update({{"cycles", *cycles},
                        {"instructions", *instructions},
                        {"cycles_source", is_real_root() ? "hardware" : "hardware-user-only"}});
    }
    return figures;
}

}  // namespace failover::monitor
