// What an agent says about itself, as plain values and as JSON.
#pragma once

#include <optional>

#include <failover/base/proc.hpp>
#include <failover/base/proof.hpp>
#include <machine-failover/protocol/catalog.hpp>

namespace failover {

constexpr int default_agent_port = 9982;

struct ServiceStatus {
    std::string name;
    bool running = false;
    bool can_start = false;
    std::optional<int> pid;
    std::optional<int> exit_status;  // of a managed service's last run; 128 + N after signal N
    std::string reason;              // why it does not count as running
    std::optional<bool> listening;   // whether its port is open; nothing if it has none, or that is unknown
    std::optional<Duration> uptime;  // of its main process; nothing if that is unknown
};

struct FaultAvailability {
    std::string type;
    bool available = false;  // for one service at least, if it needs one
    std::string reason;
    std::map<std::string, std::string> unavailable_for;  // service -> reason
};

struct AgentStatus {
    std::string node;
    std::string cluster;
    std::string version;
    std::string boot_id;
    std::string claimed_by;  // empty if nobody holds a claim
    std::vector<ServiceStatus> services;
    std::vector<FaultAvailability> faults;
    Strings addresses;        // the node's own IP addresses, on which its peers may reach it
    Strings protected_peers;  // its protect.peers, which no request may name

    // Why `type` cannot be applied here, to `service` if one is named. Empty if it can.
    std::string obstacle(std::string_view type, const std::string& service = {}) const;
};

struct FaultInForce {
    std::string id;
    std::string type;
    std::string state;  // applying, active or healing
    FaultParameters params;
    Duration lease_left{};
    std::string error;  // why the last attempt to heal it failed
};

void to_json(Json& json, const AgentStatus& status);
void from_json(const Json& json, AgentStatus& status);
void to_json(Json& json, const ServiceStatus& service);
void from_json(const Json& json, ServiceStatus& service);
void to_json(Json& json, const FaultAvailability& fault);
void from_json(const Json& json, FaultAvailability& fault);
void to_json(Json& json, const FaultInForce& fault);
void from_json(const Json& json, FaultInForce& fault);

Json proof_to_json(const Proof& proof);
Proof proof_from_json(const Json& json);

}  // namespace failover
