// Nodes joined by a bridge, with real agents, all inside private namespaces (see isolation.hpp). Make the
// Testbed before any thread or child process; one exists at a time, and it ends every process at its end.
//
//     Testbed bed(2);
//     bed[0].start_agent(R"(<service name="db"><run>exec sleep 600</run></service>)");
//     bed[0].agent().start_service("db");
//     const Proof proof = bed[0].apply("a", "PauseProcess", {{"service", "db"}});
#pragma once

#include <deque>

#include <failover/base/subprocess.hpp>
#include <machine-failover/client/client.hpp>

namespace failover {

// An object belongs to one thread, though any may use its agent().
class TestNode {
public:
    TestNode(int index, const fs::path& root);

    const std::string name;      // n1, n2...
    const std::string address;   // 10.77.0.1..., on eth0
    const std::string address6;  // fd77::1...
    const fs::path dir;          // holds agent.xml, agent.log, token and state/

    // Writes agent.xml, with `elements` after the usual properties so that they can replace any, and waits
    // until the agent listens. Every destructive fault is allowed.
    void start_agent(const std::string& elements = {});
    // The same, with the file as it is.
    void restart_agent();
    // SIGKILL for the agent alone.
    void kill_agent();
    Subprocess& agent_process() { return agent_process_.value(); }
    AgentEndpoint endpoint() const;
    const AgentClient& agent() const { return client_; }
    fs::path config() const { return dir / "agent.xml"; }

    Proof apply(const std::string& id, const std::string& type, const FaultParameters& params = {},
                Duration lease = 60s) const;
    // "STATUS: message" if the agent refuses it, and otherwise "not refused".
    std::string refusal(const std::string& type, const FaultParameters& params = {}) const;
    ServiceStatus service(const std::string& service_name) const;
    // The agent's processes on this node that run the hidden subcommand `command`, such as "watchdog".
    Processes hidden_processes(const std::string& command) const;

    // `command`, set to run in the node's network namespace.
    Command inside(Command command) const;
    CommandResult shell(const std::string& script, Duration timeout = 30s) const;
    // Runs `work` in the node's network namespace. Sockets that it makes stay there.
    void in_network(const std::function<void()>& work) const;

private:
    Descriptor network_;
    AgentClient client_;
    std::optional<Subprocess> agent_process_;
};

class Testbed {
public:
    // The test's own end of the bridge.
    static constexpr const char* address = "10.77.0.254";
    static constexpr const char* address6 = "fd77::254";

    explicit Testbed(int nodes = 1);
    ~Testbed();

    TestNode& operator[](std::size_t index) { return nodes_.at(index); }
    std::size_t size() const { return nodes_.size(); }

private:
    std::optional<TempDir> root_;
    std::deque<TestNode> nodes_;
};

// Lets a failed expectation show the evidence.
std::ostream& operator<<(std::ostream& stream, const Proof& proof);

}  // namespace failover
