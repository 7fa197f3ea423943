// Machines that exist already, each with an agent of its own or behind a gateway. See Cluster for threading.
#pragma once

#include <thread>

#include <failover/base/config.hpp>
#include <failover/hosts/agent_cluster.hpp>

namespace failover {

class HostCluster final : public AgentCluster {
public:
    static Declarations settings();

    // Reads and checks <cluster>, and connects to nothing. Throws InputError.
    HostCluster(const Config& config, const Settings& settings);
    ~HostCluster() override;

    void connect(const std::stop_token& stop) override;
    void start(const std::stop_token& stop) override;

private:
    void check_agent(const std::string& node, const AgentStatus& status) const;
    void release_claims();

    std::jthread claim_keeper_;
};

}  // namespace failover
