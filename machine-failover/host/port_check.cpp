#include <fmt/core.h>

#include <machine-failover/host/host.hpp>
#include <machine-failover/host/port_check.hpp>

namespace failover {
namespace {

// These programs keep a port open for a service, and answer nothing without it.
bool only_forwards(const ProcessId& process) {
    static const Strings programs{"systemd", "inetd",       "xinetd",       "docker-proxy", "dockerd",
                                  "conmon",  "rootlesskit", "rootlessport", "slirp4netns",  "pasta"};
    return process.pid == 1 || contains(programs, process_name(process));
}

bool holds_any(const ProcessId& process, const std::set<std::uint64_t>& inodes) {
    return std::ranges::any_of(sockets_of(process),
                               [&](std::uint64_t inode) { return inodes.contains(inode); });
}

std::set<std::string> endpoints_held_by(const Processes& processes, ListeningSockets sockets) {
    std::set<std::string> endpoints;
    for (auto process = processes.begin(); process != processes.end() && !sockets.empty(); ++process) {
        const std::set<std::uint64_t> held = sockets_of(*process);
        for (const ListeningSocket& socket : sockets) {
            if (held.contains(socket.inode)) {
                endpoints.insert(socket.endpoint);
            }
        }
        std::erase_if(sockets, [&](const ListeningSocket& socket) { return held.contains(socket.inode); });
    }
    return endpoints;
}

}  // namespace

PortCheck::Before PortCheck::look(const Processes& processes) const {
    if (service_.port() == 0 || processes.empty()) {
        return {};
    }
    const ListeningSockets sockets =
        sockets_on_port(processes.front().pid, service_.port()).value_or(ListeningSockets());
    Before before;
    const std::scoped_lock lock(mutex_);
    if (std::set<std::string> own = endpoints_held_by(processes, sockets); !own.empty()) {
        endpoints_ = std::move(own);
        for (auto above = parent_of(processes.front()); above; above = parent_of(*above)) {
            before.supervisors.push_back(*above);
        }
    }
    for (const ListeningSocket& socket : sockets) {
        if (endpoints_.empty() ? !belongs_to_neighbour(socket, processes.front())
                               : endpoints_.contains(socket.endpoint)) {
            before.sockets.insert(socket.inode);
        }
    }
    return before;
}

// Whether another declared service has this socket on an address of its own, while the one whose main process
// is `main` may still be about to open the same port on another.
bool PortCheck::belongs_to_neighbour(const ListeningSocket& socket, const ProcessId& main) const {
    if (socket.on_every_address || process_age(main) > service_.attributes().duration("start.timeout")) {
        return false;
    }
    return std::ranges::any_of(host_.services(), [&](const HostService* other) {
        const Processes theirs = other->port() == service_.port() ? other->processes() : Processes();
        return !contains(theirs, main) && !endpoints_held_by(theirs, {socket}).empty();
    });
}

std::string PortCheck::missed_server(const Before& before, const Processes& hit) const {
    if (before.sockets.empty()) {
        return {};
    }
    Processes servers = all_processes();
    std::erase_if(servers, [&](const ProcessId& process) {
        return contains(hit, process) || contains(before.supervisors, process) ||
               !holds_any(process, before.sockets) || only_forwards(process);
    });
    // One may be following the service out, or be its next run, to which a supervisor has passed the socket.
    const auto none_serves = [&] {
        const Processes own = servers.empty() ? Processes() : service_.processes();
        std::erase_if(servers, [&](const ProcessId& process) {
            // A lookup that now gives an older process has merely moved on to another. Ages are in ticks.
            const bool is_next_run =
                contains(own, process) && process_age(process) <= since(before.taken) + 20ms;
            return is_next_run || is_stopped(process) || !holds_any(process, before.sockets);
        });
        return servers.empty();
    };
    if (wait_for(none_serves, 500ms, {}, 50ms)) {
        return {};
    }
    const ProcessId oldest = std::ranges::min(servers, {}, &ProcessId::started);
    return fmt::format(
        "process {} ({}) still serves port {}, and is not one of the processes of {}; "
        "declare the service so that it includes that process",
        oldest.pid, process_name(oldest), service_.port(), service_.name());
}

}  // namespace failover
