// A throw-away cluster: for each node a network namespace, a volume and a real agent. It can be made and
// checked anywhere, and connected only after enter(). See Cluster for threading.
#pragma once

#include <atomic>
#include <span>

#include <failover/core/registry.hpp>
#include <failover/hosts/agent_cluster.hpp>
#include <failover/lab/blueprint.hpp>
#include <failover/lab/network.hpp>
#include <failover/lab/sandbox.hpp>

namespace failover {

class Lab final : public AgentCluster {
public:
    static ClusterKind kind();

    // `config` and `settings` must outlive the lab. Logs go below `run_dir`.
    Lab(Blueprint blueprint, const Config& config, const Settings& settings, fs::path run_dir);

    void require_visible(const fs::path& path) const override { require_visible_in_lab(path); }
    void enter(int lifeline) override { enter_sandbox(lifeline); }
    void connect(const std::stop_token& stop) override;
    void start(const std::stop_token& stop) override;
    void settle() override;
    void prepare_restart(const std::string& service, const std::string& node,
                         const std::function<std::string()>& leader) override;
    std::optional<Command> on_node(const std::string& node, const Command& command) const override;

private:
    std::string describe_stop(const std::string& node, const ServiceStatus& service) const override;
    bool is_unsupervised(const std::string& service) const override;
    std::string why_unready(const std::string& node, const ServiceStatus& service) override;
    const Instance& instance_of(const std::string& service, const std::string& node) const;
    std::string with_log(const std::string& message, const std::string& node,
                         const std::string& service) const;
    void await_agent(const std::string& node, Subprocess& process, const std::stop_token& stop);
    CommandResult run_in(const Instance& instance, const std::string& script,
                         const std::stop_token& stop) const;
    void check_later_programs(const Instance& instance, const std::stop_token& stop) const;
    void run_steps(const Instance& instance, std::string_view element, const Strings& scripts,
                   const std::stop_token& stop) const;
    void launch(const Instance& instance, const std::stop_token& stop);
    std::string why_not_ready(const ServiceBlueprint& service, const Instance& instance,
                              const std::stop_token& stop);
    void await_ready(const ServiceBlueprint& service, std::span<const Instance> instances,
                     const std::stop_token& stop);

    Blueprint blueprint_;
    const Config& config_;
    const Settings& settings_;
    fs::path run_dir_;
    std::optional<LabNetwork> network_;
    std::map<std::string, Subprocess> agent_processes_;
    std::atomic<bool> settled_ = false;
    std::mutex ready_mutex_;
    std::set<const std::string*>
        one_time_ready_;  // <ready> commands in the blueprint; guarded by ready_mutex_
};

}  // namespace failover
