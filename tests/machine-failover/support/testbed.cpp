#include <fstream>
#include <future>

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <failover/base/random.hpp>
#include <tests/machine-failover/support/isolation.hpp>
#include <tests/machine-failover/support/testbed.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

constexpr const char* test_token = "a-token-for-tests";

void require_success(const CommandResult& result) {
    if (!result.ok()) {
        throw std::runtime_error("cannot build the test network: " + result.describe());
    }
}

Command ip_batch(const std::string& lines) {
    return shell_command(
        fmt::format("echo {} | {} -batch -", shell_quote(lines), find_program("ip").value_or("ip").string()));
}

Descriptor make_network() {
    const auto make = [] {
        check_errno(unshare(CLONE_NEWNET), "unshare");
        return open_file("/proc/thread-self/ns/net", O_RDONLY);
    };
    return std::async(std::launch::async, make).get();
}

void unmount_below(const fs::path& root) {
    Strings mounts = split(read_file("/proc/self/mounts"), '\n');
    std::ranges::reverse(mounts);
    for (const std::string& mount : mounts) {
        if (const std::string point = split(mount, ' ').at(1); point.starts_with(root.string())) {
            umount2(point.c_str(), MNT_DETACH);
        }
    }
}

}  // namespace

TestNode::TestNode(int index, const fs::path& root)
    : name(fmt::format("n{}", index)),
      address(fmt::format("10.77.0.{}", index)),
      address6(fmt::format("fd77::{}", index)),
      dir(root / name),
      network_(make_network()),
      client_(endpoint()) {
    fs::create_directory(dir);
    write_file(dir / "token", test_token);
    require_success(run_command(
        ip_batch(fmt::format("link add {} up master br0 type veth peer name eth0 netns /proc/{}/fd/{}", name,
                             getpid(), network_.get())),
        30s));
    require_success(run_command(inside(ip_batch(fmt::format("link set lo up\n"
                                                            "address add {}/24 dev eth0\n"
                                                            "address add {}/64 dev eth0 nodad\n"
                                                            "link set eth0 up",
                                                            address, address6))),
                                30s));
}

AgentEndpoint TestNode::endpoint() const {
    return {.url = fmt::format("http://{}:{}", address, default_agent_port), .token = test_token};
}

void TestNode::start_agent(const std::string& elements) {
    write_file(config(),
               fmt::format(R"(<configuration>
  <property name="listen" value="{}:{}"/>
  <property name="listen.insecure" value="true"/>
  <property name="token.file" value="token"/>
  <property name="state.dir" value="state"/>
  <property name="node.name" value="{}"/>
  <property name="safety.allow" value="{}"/>
  {}
</configuration>)",
                           address, default_agent_port, name, join(names_of(fault_types())), elements));
    restart_agent();
}

void TestNode::restart_agent() {
    kill_agent();
    const Descriptor log = open_file(dir / "agent.log", O_WRONLY | O_CREAT | O_TRUNC);
    agent_process_.emplace(inside({.argv = {built_program("machine-failover"), "serve", "--config", config()},
                                   .output = log.get(),
                                   .errors = log.get()}));
    const auto listens = [&] { return read_file(dir / "agent.log").find("listens on") != std::string::npos; };
    wait_for([&] { return listens() || agent_process_->wait(0ms); }, 60s);
    if (!listens()) {
        throw std::runtime_error("the agent did not start: " + read_file(dir / "agent.log"));
    }
}

void TestNode::kill_agent() {
    agent_process_.reset();
}

Proof TestNode::apply(const std::string& id, const std::string& type, const FaultParameters& params,
                      Duration lease) const {
    return client_.apply({id, type, lease, params});
}

std::string TestNode::refusal(const std::string& type, const FaultParameters& params) const {
    try {
        apply(random_token(), type, params);
    } catch (const AgentRefused& error) {
        return fmt::format("{}: {}", error.status(), error.what());
    }
    return "not refused";
}

ServiceStatus TestNode::service(const std::string& service_name) const {
    const AgentStatus status = client_.status();
    const ServiceStatus* const found = find_named(status.services, service_name);
    if (found == nullptr) {
        throw std::logic_error("there is no service " + service_name);
    }
    return *found;
}

Processes TestNode::hidden_processes(const std::string& command) const {
    const fs::path own_network = fs::read_symlink(fmt::format("/proc/self/fd/{}", network_.get()));
    Processes found = all_processes();
    std::erase_if(found, [&](const ProcessId& process) {
        std::ifstream arguments(fmt::format("/proc/{}/cmdline", process.pid));
        std::string program;
        std::string first;
        std::getline(std::getline(arguments, program, '\0'), first, '\0');
        std::error_code gone;
        return first != command ||
               fs::read_symlink(fmt::format("/proc/{}/ns/net", process.pid), gone) != own_network;
    });
    return found;
}

Command TestNode::inside(Command command) const {
    command.namespaces.push_back(network_.get());
    return command;
}

CommandResult TestNode::shell(const std::string& script, Duration timeout) const {
    Command command = inside(shell_command(script));
    command.directory = dir;
    return run_command(std::move(command), timeout);
}

void TestNode::in_network(const std::function<void()>& work) const {
    std::async(std::launch::async, [&] {
        check_errno(setns(network_.get(), CLONE_NEWNET), "setns");
        work();
    }).get();
}

Testbed::Testbed(int nodes) {
    enter_private_namespaces();
    check_errno(unshare(CLONE_NEWNET), "unshare");
    root_.emplace();
    fs::permissions(root_->path(), fs::perms::others_exec, fs::perm_options::add);
    // A fixed hardware address, or the bridge would change its own as nodes join.
    require_success(run_command(ip_batch(fmt::format("link set lo up\n"
                                                     "link add br0 address 02:77:00:00:00:fe up type bridge\n"
                                                     "address add {}/24 dev br0\n"
                                                     "address add {}/64 dev br0 nodad",
                                                     address, address6)),
                                30s));
    for (int index = 1; index <= nodes; ++index) {
        nodes_.emplace_back(index, root_->path());
    }
}

Testbed::~Testbed() {
    try {
        nodes_.clear();
        end_other_private_processes();
        unmount_below(root_->path());
    } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
    }
}

std::ostream& operator<<(std::ostream& stream, const Proof& proof) {
    return stream << to_text(proof_to_json(proof));
}

}  // namespace failover
