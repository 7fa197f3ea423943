// What Kubernetes and Docker have in common: the campaign puts its own agents beside the servers' containers,
// and answers for each node in the agent's protocol. See Cluster for threading.
#pragma once

#include <failover/containers/agent_link.hpp>
#include <failover/core/registry.hpp>
#include <failover/hosts/claims.hpp>

namespace failover {

class ContainerCluster : public AgentCluster {
public:
    // The keys of both kinds.
    static Declarations settings();

    void join_run(EventSink& events, const std::stop_token& abort) final;
    // Until the agents have been brought in, it knows only what the kind of cluster rules out.
    std::string obstacle(const std::string& node, const std::string& type,
                         const std::string& service) override;
    void start(const std::stop_token& stop) override;
    Strings examine() override;
    void save_logs() final;

    // A sentence for the operator, if this is a run.
    void note(const std::string& message) const;
    const std::stop_token& aborted() const { return abort_; }

protected:
    ContainerCluster(Topology topology, const Settings& settings, fs::path run_dir);

    const Settings& keys() const { return settings_; }
    // Throws InputError if the topology is only assumed.
    void require_real() const;
    // A subclass calls this first in its destructor, since the claims are renewed through answer().
    void release_claims() { claims_.reset(); }
    // An agent's file without services.
    Element agent_file() const;
    // Writes logs/NODE/NAME.log, unless `text` is empty or this is no run.
    void write_log(const std::string& node, const std::string& name, const std::string& text) const;

    // Why this kind of cluster rules the fault type out, or empty.
    virtual std::string ruled_out(const std::string& type) const;
    // Starts or finds every agent. Throws InputError, with the remedy, if that is not allowed.
    virtual void bring_agents(const std::stop_token& stop) = 0;
    // May throw AgentUnreachable, ToolFailed or InputError.
    virtual AgentAnswer answer(const std::string& node, const AgentCall& call) = 0;
    // Never throws ToolFailed.
    virtual void save_logs_of(const std::string& node) const = 0;
    // What to do if the controller cannot reach the containers.
    virtual std::string advice_on_reach() const = 0;

private:
    AgentAnswer carry(const std::string& node, const AgentCall& call);
    Strings unreachable_services() const;

    const Settings& settings_;
    fs::path run_dir_;
    EventSink* events_ = nullptr;
    std::stop_token abort_;
    std::atomic<bool> has_agents_ = false;
    std::optional<Claims> claims_;  // from start() on
};

// Adds a service that was found on these nodes, and those of them that are new. A <node> element may say more
// of one. Throws InputError.
void add_found_service(Topology& topology, const Config& config, const Element& element, Service service,
                       const std::map<std::string, std::string>& addresses);
// Throws InputError unless there is a service, and each <node> element names a node that was found.
void check_found_nodes(const Topology& topology, const Config& config);

}  // namespace failover
