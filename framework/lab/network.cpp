#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/parallel.hpp>
#include <failover/lab/network.hpp>
#include <failover/lab/sandbox.hpp>

namespace failover {
namespace {

constexpr std::size_t controller_index = 254;

Command ip_batch(const std::string& name, const std::string& lines) {
    const fs::path file = lab_root / (name + ".ip");
    write_file(file, lines);
    return {.argv = {"ip", "-batch", file}};
}

void run_ip(const Command& command) {
    if (const CommandResult result = run_command(command, 30s); !result.ok()) {
        throw std::runtime_error("cannot make the lab's network: ip " + result.describe());
    }
}

void name_hosts(const std::vector<Node>& nodes) {
    const std::string own_name = "failover-controller";
    check_errno(sethostname(own_name.data(), own_name.size()), "sethostname");
    std::string hosts = fmt::format("127.0.0.1 localhost\n{} {}\n", lab_address(controller_index), own_name);
    for (const Node& node : nodes) {
        hosts += fmt::format("{} {}\n", node.address, node.name);
    }
    const fs::path file = lab_root / "hosts";
    write_file(file, hosts);
    check_errno(mount(file.c_str(), "/etc/hosts", nullptr, MS_BIND, nullptr), "mount /etc/hosts");
}

}  // namespace

std::string lab_address(std::size_t index) {
    return fmt::format("10.77.0.{}", index);
}

// Moves the calling thread, so it runs in one that ends with it.
LabNetwork::Namespaces LabNetwork::make_namespaces(const std::string& node) {
    check_errno(unshare(CLONE_NEWNET | CLONE_NEWUTS), "make a node's namespaces");
    check_errno(sethostname(node.data(), node.size()), "sethostname");
    return {open_file("/proc/thread-self/ns/net", O_RDONLY), open_file("/proc/thread-self/ns/uts", O_RDONLY)};
}

LabNetwork::LabNetwork(const std::vector<Node>& nodes) {
    if (!find_program("ip")) {
        throw InputError("a lab needs the program `ip`, from the package iproute2");
    }
    // A bridge would otherwise take the lowest address among its ports, and change it as they are added.
    std::string outside = fmt::format(
        "link set lo up\nlink add br0 up address 02:77:00:00:00:fe type bridge\naddress add {}/24 dev br0\n",
        lab_address(controller_index));
    for (const Node& node : nodes) {
        const Namespaces& made = nodes_[node.name] =
            std::async(std::launch::async, make_namespaces, node.name).get();
        outside += fmt::format("link add v{} up master br0 type veth peer name eth0 netns /proc/{}/fd/{}\n",
                               nodes_.size(), getpid(), made.network.get());
    }
    run_ip(ip_batch("controller", outside));
    map_in_parallel(nodes, [this](const Node& node) {
        const std::string inside =
            fmt::format("link set lo up\naddress add {}/24 dev eth0\nlink set eth0 up\n", node.address);
        run_ip(on_node(node.name, ip_batch("node-" + node.name, inside)));
    });
    name_hosts(nodes);
}

Command LabNetwork::on_node(const std::string& node, Command command) const {
    const Namespaces& namespaces = nodes_.at(node);
    command.namespaces = {namespaces.network.get(), namespaces.host_name.get()};
    return command;
}

}  // namespace failover
