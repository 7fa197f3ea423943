// <cluster kind="kubernetes">: the pods that selectors match in one namespace. See Cluster for threading.
#pragma once

#include <failover/containers/container_cluster.hpp>
#include <failover/containers/kubernetes/pod_faults.hpp>

namespace failover {

class KubernetesCluster final : public ContainerCluster {
public:
    static ClusterKind kind();

    KubernetesCluster(PodLayout layout, const Settings& settings, const fs::path& run_dir);
    ~KubernetesCluster() override;

    void connect(const std::stop_token& stop) override;
    // Throws InputError if the cluster admits no agent that could apply a fault, so that this is told once.
    std::string obstacle(const std::string& node, const std::string& type,
                         const std::string& service) override;
    Strings examine() override;
    UnreadyServices unready_services(Duration least_uptime) override;

    // For the actions on whole pods.
    const Kubectl& kubectl() const { return layout_.kubectl.value(); }
    const PodNode& layout_of(const std::string& node) const { return layout_.nodes.at(node); }
    const PodWatch& watch() const { return watch_; }
    // The message for a permission that only some faults need, or empty if the account has it.
    std::string lack_of(const std::string& permission) const;
    // Saves the logs of a pod that is about to go.
    void save_last_logs(const std::string& node) const;

private:
    void check_permissions();
    void await_servers(const std::stop_token& stop) const;
    Element network_file(const Pod& pod, const PodNode& node) const;
    void tell_of_changes(const std::string& node, const Pod& before, const Pod& after) const;
    ServiceStatus status_of(const std::string& node, const PodService& service) const;
    Strings with_cluster_addresses(Strings peers) const;
    std::string logs_of(const Pod& pod, const PodService& service, bool previous) const;

    std::string ruled_out(const std::string& type) const override;
    void bring_agents(const std::stop_token& stop) override;
    AgentAnswer answer(const std::string& node, const AgentCall& call) override;
    void save_logs_of(const std::string& node) const override;
    std::string advice_on_reach() const override;
    std::string why_unready(const std::string& node, const ServiceStatus& service) override;

    PodLayout layout_;
    Strings lacking_;                          // permissions
    std::map<std::string, PodFaults> faults_;  // by node
    std::mutex mutex_;
    std::set<std::pair<std::string, std::string>> was_ready_;  // node and service
    EphemeralAgents ephemeral_;
    PodFaults::Shared shared_;
    PodWatch watch_;  // last, since its threads use the rest
};

}  // namespace failover
