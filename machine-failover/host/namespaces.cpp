#include <fstream>
#include <future>
#include <set>

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/stat.h>

#include <failover/base/error.hpp>
#include <machine-failover/host/namespaces.hpp>

namespace failover {
namespace {

std::uint64_t inode_at(const std::string& path) {
    struct stat found{};
    return stat(path.c_str(), &found) == 0 ? found.st_ino : 0;
}

// The kernel names a network namespace "net:[INODE]".
void note_network(VisibleNetworks& networks, std::string_view name, const fs::path& path) {
    constexpr std::string_view prefix = "net:[";
    if (name.starts_with(prefix) && name.ends_with(']')) {
        const std::string_view digits = name.substr(prefix.size(), name.size() - prefix.size() - 1);
        networks.paths.emplace(parse_number<std::uint64_t>(digits).value_or(0), path);
    }
}

// Looks at the link `leaf` below each entry of `dir`, or at the entry itself.
void note_network_links(VisibleNetworks& networks, const fs::path& dir, const fs::path& leaf) {
    std::error_code closed;
    for (fs::directory_iterator entry(dir, closed); !closed && entry != end(entry); entry.increment(closed)) {
        const fs::path link = leaf.empty() ? entry->path() : entry->path() / leaf;
        std::error_code error;
        note_network(networks, fs::read_symlink(link, error).string(), link);
        networks.complete = networks.complete && error != std::errc::permission_denied;
    }
}

void note_network_mounts(VisibleNetworks& networks, const fs::path& process) {
    std::ifstream mounts(process / "mountinfo");
    for (std::string line; std::getline(mounts, line);) {
        if (const Strings fields = split(line, ' '); fields.size() > 4) {
            note_network(networks, fields[3], process / ("root" + fields[4]));
        }
    }
}

}  // namespace

std::uint64_t namespace_of(pid_t pid, std::string_view kind) {
    return inode_at(fmt::format("/proc/{}/ns/{}", pid, kind));
}

std::uint64_t own_namespace(std::string_view kind) {
    return inode_at(fmt::format("/proc/thread-self/ns/{}", kind));
}

std::uint64_t inode_of(const Descriptor& file) {
    struct stat found{};
    return fstat(file.get(), &found) == 0 ? found.st_ino : 0;
}

Descriptor open_network_of(pid_t pid) {
    return Descriptor(open(fmt::format("/proc/{}/ns/net", pid).c_str(), O_RDONLY | O_CLOEXEC));
}

Descriptor VisibleNetworks::open(std::uint64_t inode) const {
    const auto found = paths.find(inode);
    // The path may be a descriptor's, whose number has passed to some other file.
    if (found == paths.end() || inode_at(found->second) != inode) {
        return {};
    }
    Descriptor network(::open(found->second.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    return inode_of(network) == inode ? std::move(network) : Descriptor();
}

VisibleNetworks visible_networks() {
    VisibleNetworks networks;
    const Processes processes = all_processes();
    // The first path to a namespace is kept, so those that last longest are looked at first.
    for (const ProcessId& process : processes) {
        note_network_links(networks, fmt::format("/proc/{}/task", process.pid), "ns/net");
    }
    std::set<std::uint64_t> mount_namespaces;
    for (const ProcessId& process : processes) {
        const fs::path dir = fmt::format("/proc/{}", process.pid);
        if (mount_namespaces.insert(namespace_of(process.pid, "mnt")).second) {
            note_network_mounts(networks, dir);
        }
        note_network_links(networks, dir / "fd", {});
    }
    return networks;
}

void run_in_network(const Descriptor& network, const std::function<void()>& work) {
    // A thread of its own, which never has to find its way back.
    std::async(std::launch::async, [&] {
        check_errno(setns(network.get(), CLONE_NEWNET), "cannot enter the fault's network namespace");
        work();
    }).get();
}

}  // namespace failover
