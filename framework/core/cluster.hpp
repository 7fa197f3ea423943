// The machines under test, and the road to each one's agent. Once start() has returned, any thread may call
// the rest.
#pragma once

#include <map>

#include <failover/base/subprocess.hpp>
#include <failover/core/topology.hpp>

namespace failover {

class AgentClient;
class EventSink;

// A service did not come up. The message's first line says which and why; the rest is the end of its log.
class ServiceNotReady : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// A phrase for each fault.
struct Healing {
    Strings healed;
    Strings remaining;  // those that may still be in force
};

// Why one service on one node does not count as ready.
struct UnreadyService {
    std::string service;
    std::string node;
    std::string description;  // a sentence, perhaps followed by the end of the service's log
    bool stopped = false;     // it has no process
    bool stays_down = false;  // it is stopped, and surely no supervisor will start it
    bool too_young = false;   // it runs, but has not been up for long enough
};

using UnreadyServices = std::vector<UnreadyService>;

// What a node's agent says about IP addresses.
struct ReportedAddresses {
    Strings own;              // those of the node and of its containers
    Strings protected_peers;  // those that it refuses to cut
};

class Cluster {
public:
    virtual ~Cluster() = default;

    virtual const Topology& topology() const = 0;

    // Throws InputError if the campaign could not reach this file or folder after enter().
    virtual void require_visible(const fs::path& /*path*/) const {}
    // Moves this process, which has one thread, to where a sandboxed cluster will be. The cluster ends when
    // the pipe `lifeline` loses its writer.
    virtual void enter(int /*lifeline*/) {}
    // Makes the agents reachable. A lab makes its nodes here.
    virtual void connect(const std::stop_token& stop) = 0;
    // Takes the nodes for this campaign alone, until destruction. A lab starts its services here.
    virtual void start(const std::stop_token& stop) = 0;
    // Called once, when the cluster is first healthy.
    virtual void settle() {}

    // Owned by the cluster. Null for a node that has none.
    virtual AgentClient* agent(const std::string& node) = 0;

    // Why the node's agent cannot apply this fault type, to `service` if one is named; or empty. It answers
    // from what the agent said when first asked.
    virtual std::string obstacle(const std::string& node, const std::string& type,
                                 const std::string& service) = 0;

    // Called before a service that was down starts again. `leader` gives a node's name, or nothing.
    virtual void prepare_restart(const std::string& /*service*/, const std::string& /*node*/,
                                 const std::function<std::string()>& /*leader*/) {}

    // `command`, changed so that it runs with a node's network. Only a lab can do that.
    virtual std::optional<Command> on_node(const std::string& /*node*/, const Command& /*command*/) const {
        return std::nullopt;
    }

    // Undoes every fault on every node.
    virtual Healing heal_all() = 0;

    // A sentence for each service that is not running, with the end of its log where that can be read.
    virtual Strings stopped_services() = 0;

    // By node, as they are now. A node whose agent does not answer soon has what that agent last said.
    virtual std::map<std::string, ReportedAddresses> reported_addresses() { return {}; }

    // The services that are not running, fail their <ready>, have their port closed, or began less than
    // `least_uptime` ago. May throw Unobservable.
    virtual UnreadyServices unready_services(Duration /*least_uptime*/) {
        UnreadyServices unready;
        for (std::string& description : stopped_services()) {
            unready.push_back({.description = std::move(description), .stopped = true});
        }
        return unready;
    }

    // A quick look at one node, which is safe while faults are in force: the services that are not running
    // or have their port closed. May throw Unobservable.
    virtual UnreadyServices unready_on(const std::string& /*node*/) { return {}; }

    // Starts a service that has exited. Returns false if it could not, as while a fault holds it down.
    virtual bool start_again(const std::string& /*service*/, const std::string& /*node*/) { return false; }

    // Called before connect() by a run. `events` outlives the cluster, and takes what the cluster has to
    // tell. `abort` ends its long waits.
    virtual void join_run(EventSink& /*events*/, const std::stop_token& /*abort*/) {}
    // For `failover doctor`, after connect(): a sentence for each problem that the agents cannot see.
    virtual Strings examine() { return {}; }
    // Copies the services' latest output into the run directory's logs/, unless they write there themselves.
    virtual void save_logs() {}
    // Whether start() brings back the cluster's first state, though the cluster outlives the run.
    virtual bool starts_afresh() const { return false; }
};

}  // namespace failover
