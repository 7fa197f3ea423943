// Linux namespaces, known by the inodes that /proc shows. Thread-safe.
#pragma once

#include <functional>
#include <map>

#include <failover/base/files.hpp>
#include <failover/base/proc.hpp>

namespace failover {

// `kind` is "net", "pid", "mnt" or "user". Each gives 0 if the namespace cannot be looked at.
std::uint64_t namespace_of(pid_t pid, std::string_view kind);
// The calling thread's.
std::uint64_t own_namespace(std::string_view kind);
std::uint64_t inode_of(const Descriptor& file);

// Not open if the process has gone or may not be inspected.
Descriptor open_network_of(pid_t pid);

// The network namespaces that a visible thread is in, has open or has mounted.
struct VisibleNetworks {
    std::map<std::uint64_t, fs::path> paths;  // by inode
    bool complete = true;                     // no process refused to be inspected

    // Not open if that namespace is not among them, or has gone since.
    Descriptor open(std::uint64_t inode) const;
};

// Reads all of /proc, so it is slow on a large host.
VisibleNetworks visible_networks();

// Runs `work` in a thread that has entered `network`. Throws std::system_error if it may not enter.
void run_in_network(const Descriptor& network, const std::function<void()>& work);

}  // namespace failover
