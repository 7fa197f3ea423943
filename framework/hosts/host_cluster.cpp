#include <array>

#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/log.hpp>
#include <failover/base/parallel.hpp>
#include <failover/hosts/host_cluster.hpp>

namespace failover {
namespace {

// It names the process that the user started, and stays the same if that is killed.
std::string claim_owner() {
    static const pid_t parent = getppid();
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return fmt::format("the campaign with pid {} on {}", parent, host.data());
}

// An agent's refusal means that the configuration is wrong. Its silence is an error of the harness.
template <typename Request>
auto ask_agent(const std::string& node, const Request& request) {
    try {
        return request();
    } catch (const AgentRefused& error) {
        throw InputError(fmt::format("the agent on {} refuses: {}", node, error.what()));
    } catch (const AgentError& error) {
        throw AgentUnreachable(fmt::format("cannot reach the agent on {}: {}", node, error.what()));
    }
}

}  // namespace

ClusterKind HostCluster::kind() {
    const Declarations own{
        {"cluster.name", SettingType::name, "",
         "The cluster's name. It must equal each agent's cluster.name, so that a campaign cannot hit the "
         "wrong cluster."},
        {"agent.token.file", SettingType::secret_path, "", "A file that holds the agents' token."},
        {"agent.token", SettingType::secret, "", "The agents' token, written as ${env.NAME}."},
        {"agent.tls.ca", SettingType::path, "", "The authority that signed the agents' certificates."},
        {"agent.tls.cert", SettingType::path, "", "The controller's certificate, for mutual TLS."},
        {"agent.tls.key", SettingType::secret_path, "", "The private key of agent.tls.cert."},
        {.name = "agent.contact.timeout",
         .type = SettingType::duration,
         .fallback = "30s",
         .help = "How long each host may take over a campaign's first requests, copying the agent to it "
                 "included.",
         .min = 1000},
    };
    return {"hosts", "Machines that exist already, reached through their agents, SSH, Salt or a command.",
            own + OwnGateway::settings(),
            [](const Config& config, const Settings& settings, const fs::path& /*run_dir*/) {
                return std::make_unique<HostCluster>(config, settings);
            }};
}

HostCluster::HostCluster(const Config& config, const Settings& settings)
    : HostCluster(Inventory::read(config, settings), settings) {}

HostCluster::HostCluster(Inventory inventory, const Settings& settings)
    : AgentCluster(inventory.topology, settings.duration("action.timeout")),
      inventory_(std::move(inventory)),
      claim_lease_(inventory_.maybe_slow ? 45s : 15s),
      first_contact_(settings.duration("agent.contact.timeout")) {
    for (const auto& [node, endpoint] : inventory_.endpoints) {
        agents()[node] = std::make_unique<AgentClient>(endpoint);
    }
}

HostCluster::~HostCluster() {
    if (claim_keeper_.joinable()) {
        claim_keeper_ = {};
        release_claims();
    }
}

void HostCluster::release_claims() {
    map_in_parallel(agents(), [this](const Agents::value_type& entry) {
        try {
            entry.second->release({std::min(claim_lease_ / 3, patience())});
        } catch (const AgentError& error) {
            log::warning("{} stays claimed for up to {}: {}", entry.first, format_duration(claim_lease_),
                         error.what());
        }
    });
}

void HostCluster::check_agent(const std::string& node, const AgentStatus& status) const {
    if (status.cluster != topology().name) {
        throw InputError(
            fmt::format("the agent on {} belongs to cluster '{}', and this campaign's cluster.name is '{}'",
                        node, status.cluster, topology().name));
    }
}

void HostCluster::connect(const std::stop_token& stop) {
    if (!inventory_.relayed.empty()) {
        gateway_.emplace(inventory_.gateway_file);
    }
    for (const std::string& node : inventory_.relayed) {
        agents()[node] = std::make_unique<AgentClient>(gateway_->endpoint(node, topology().name));
    }
    // A silent node must not hide another's refusal, since `failover heal` carries on after silence.
    Strings silent = map_in_parallel(agents(), [&](const Agents::value_type& entry) -> std::string {
        try {
            check_agent(entry.first,
                        ask_agent(entry.first, [&] { return entry.second->status({first_contact_, stop}); }));
            return {};
        } catch (const AgentUnreachable& error) {
            return error.what();
        }
    });
    std::erase(silent, "");
    if (!silent.empty()) {
        throw AgentUnreachable(join(silent, "\n"));
    }
}

void HostCluster::keep_claims(const std::stop_token& done) {
    while (sleep_for(claim_lease_ / 3, done)) {
        map_in_parallel(agents(), [&](const Agents::value_type& entry) {
            try {
                entry.second->claim(claim_owner(), claim_lease_, {claim_lease_ / 3, done});
            } catch (const AgentError&) {  // NOLINT(bugprone-empty-catch): the next fault there reports it
            }
        });
    }
}

void HostCluster::start(const std::stop_token& stop) {
    claim_keeper_ = std::jthread([this](const std::stop_token& done) { keep_claims(done); });
    const auto claim = [&](const Agents::value_type& entry) {
        ask_agent(entry.first,
                  [&] { entry.second->claim(claim_owner(), claim_lease_, {first_contact_, stop}); });
    };
    // One node first, so that of two campaigns that start together one gets them all.
    if (!agents().empty()) {
        claim(*agents().begin());
    }
    map_in_parallel(agents(), claim);
    map_in_parallel(agents(), [&](const Agents::value_type& entry) {
        const auto faults =
            ask_agent(entry.first, [&] { return entry.second->list({first_contact_, stop}); });
        if (!faults.empty()) {
            throw ServiceNotReady(fmt::format("{} is still in force on {}; `failover heal` undoes it",
                                              faults[0].type, entry.first));
        }
    });
}

}  // namespace failover
