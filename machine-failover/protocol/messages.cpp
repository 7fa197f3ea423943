#include <machine-failover/protocol/messages.hpp>

namespace failover {
namespace {

Json number_or_null(const std::optional<int>& number) {
    return number ? Json(*number) : Json();
}

std::optional<int> optional_number(const Json& json) {
    return json.is_null() ? std::nullopt : std::optional(json.get<int>());
}

}  // namespace

std::string AgentStatus::obstacle(std::string_view type, const std::string& service) const {
    const auto fault = std::ranges::find(faults, type, &FaultAvailability::type);
    if (fault == faults.end()) {
        return "the agent, version " + version + ", does not know this fault";
    }
    if (!service.empty() && find_named(services, service) == nullptr) {
        return unknown_name("service", service, names_of(services));
    }
    const auto particular = fault->unavailable_for.find(service);
    return particular == fault->unavailable_for.end() ? fault->reason : particular->second;
}

void to_json(Json& json, const AgentStatus& status) {
    json = {{"node", status.node},
            {"cluster", status.cluster},
            {"version", status.version},
            {"boot_id", status.boot_id},
            {"claimed_by", status.claimed_by},
            {"services", status.services},
            {"faults", status.faults},
            {"addresses", status.addresses},
            {"protected_peers", status.protected_peers}};
}

void from_json(const Json& json, AgentStatus& status) {
    status = {json.at("node"),
              json.at("cluster"),
              json.at("version"),
              json.at("boot_id"),
              json.at("claimed_by"),
              json.at("services"),
              json.at("faults"),
              json.value("addresses", Strings()),
              json.value("protected_peers", Strings())};
}

void to_json(Json& json, const ServiceStatus& service) {
    json = {{"name", service.name},
            {"running", service.running},
            {"can_start", service.can_start},
            {"pid", number_or_null(service.pid)},
            {"exit_status", number_or_null(service.exit_status)},
            {"reason", service.reason}};
    if (service.listening) {
        json["listening"] = *service.listening;
    }
    if (service.uptime) {
        json["uptime_ms"] = service.uptime->count();
    }
}

void from_json(const Json& json, ServiceStatus& service) {
    service = {json.at("name"),
               json.at("running"),
               json.at("can_start"),
               optional_number(json.at("pid")),
               optional_number(json.at("exit_status")),
               json.at("reason")};
    if (json.contains("listening")) {
        service.listening = json.at("listening").get<bool>();
    }
    if (json.contains("uptime_ms")) {
        service.uptime = Duration(json.at("uptime_ms").get<std::int64_t>());
    }
}

void to_json(Json& json, const FaultAvailability& fault) {
    json = {{"type", fault.type},
            {"available", fault.available},
            {"reason", fault.reason},
            {"unavailable_for", fault.unavailable_for}};
}

void from_json(const Json& json, FaultAvailability& fault) {
    fault = {json.at("type"), json.at("available"), json.at("reason"), json.at("unavailable_for")};
}

void to_json(Json& json, const FaultInForce& fault) {
    json = {{"id", fault.id},
            {"type", fault.type},
            {"state", fault.state},
            {"params", fault.params},
            {"lease_left_ms", fault.lease_left.count()},
            {"error", fault.error}};
}

void from_json(const Json& json, FaultInForce& fault) {
    fault = {json.at("id"),
             json.at("type"),
             json.at("state"),
             json.at("params"),
             Duration(json.at("lease_left_ms").get<std::int64_t>()),
             json.at("error")};
}

Json proof_to_json(const Proof& proof) {
    return {{"proven", proof.proven}, {"evidence", proof.evidence}};
}

Proof proof_from_json(const Json& json) {
    return {json.at("proven"), json.at("evidence")};
}

}  // namespace failover
