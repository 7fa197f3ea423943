#include <fstream>
#include <set>

#include <fmt/core.h>

#include <failover/base/files.hpp>
#include <machine-failover/host/cgroup.hpp>

namespace failover {
namespace {

void add_group_members(const fs::path& folder, std::set<pid_t>& members) {
    std::ifstream list(folder / "cgroup.procs");
    for (pid_t pid = 0; list >> pid;) {
        members.insert(pid);
    }
    std::error_code removed;
    for (fs::directory_iterator entry(folder, removed); !removed && entry != fs::directory_iterator();
         entry.increment(removed)) {
        if (std::error_code unknown; entry->is_directory(unknown)) {
            add_group_members(entry->path(), members);
        }
    }
}

}  // namespace

std::string control_group_of(const ProcessId& member, const std::string& unit) {
    std::ifstream groups(fmt::format("/proc/{}/cgroup", member.pid));
    for (std::string line; std::getline(groups, line);) {
        if (!line.starts_with("0::/") && line.find(":name=systemd:/") == std::string::npos) {
            continue;
        }
        fs::path group;
        for (const fs::path& part : fs::path(line.substr(line.find('/')))) {
            group /= part;
            if (part == unit || part == unit + ".service") {
                return group;
            }
        }
    }
    return {};
}

Processes processes_in_control_group(const std::string& group) {
    const fs::path relative = fs::path(group).lexically_normal().relative_path();
    // The root group is the whole machine.
    if (!group.starts_with('/') || relative.empty()) {
        return {};
    }
    std::set<pid_t> members;
    // Where systemd mounts its hierarchy in the unified, hybrid and legacy layouts.
    for (const char* root : {"/sys/fs/cgroup", "/sys/fs/cgroup/unified", "/sys/fs/cgroup/systemd"}) {
        add_group_members(root / relative, members);
    }
    Processes processes;
    for (const pid_t pid : members) {
        if (const auto process = identify_process(pid); process && pid > 1) {
            processes.push_back(*process);
        }
    }
    std::ranges::stable_sort(processes, {}, &ProcessId::started);
    return processes;
}

}  // namespace failover
