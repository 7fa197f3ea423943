// The part of a Cluster that only needs its agents. See Cluster for threading.
#pragma once

#include <mutex>

#include <failover/agent_client/client.hpp>
#include <failover/core/cluster.hpp>

namespace failover {

// The machine-failover that belongs with this program. Throws InputError if it is missing.
fs::path agent_program();

class AgentCluster : public Cluster {
public:
    const Topology& topology() const override { return topology_; }
    AgentClient* agent(const std::string& node) override;
    std::string obstacle(const std::string& node, const std::string& type,
                         const std::string& service) override;
    Healing heal_all() override;
    // Throws Unobservable if an agent does not answer, and once after one has restarted.
    Strings stopped_services() override;

protected:
    using Agents = std::map<std::string, std::unique_ptr<AgentClient>>;  // by node

    // `patience` is how long an agent may take to say how its services are.
    explicit AgentCluster(Topology topology, Duration patience = 30s)
        : topology_(std::move(topology)), patience_(patience) {}

    Duration patience() const { return patience_; }
    Agents& agents() { return agents_; }
    // "redis on n1 exited with status 1", followed by the end of its log where that can be read.
    virtual std::string describe_stop(const std::string& node, const ServiceStatus& service) const;

private:
    struct Incarnation {
        std::string boot;
        std::string agent;
    };

    AgentStatus survey(const std::string& node);

    Topology topology_;
    Duration patience_;
    Agents agents_;
    std::mutex mutex_;
    std::map<std::string, AgentStatus> first_status_;  // by node
    std::map<std::string, Incarnation> incarnations_;  // likewise, as last seen
};

}  // namespace failover
