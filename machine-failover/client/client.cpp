#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/random.hpp>
#include <machine-failover/client/connections.hpp>
#include <machine-failover/client/garbled_answer.hpp>

namespace failover {
namespace {

std::string route_to(std::string_view collection, const std::string& name) {
    if (!is_plain_name(name)) {
        throw AgentRefused(
            400, fmt::format("'{}' is not a name: use up to 63 letters, digits, '.', '_' or '-'", name));
    }
    return fmt::format("/{}/{}", collection, name);
}

// Throws a Json::exception unless the evidence has the shape that its readers count on.
Proof checked_proof(const Json& reply) {
    Proof proof = proof_from_json(reply);
    std::ignore = proof.evidence.value("lapsed", "");
    return proof;
}

}  // namespace

AgentClient::AgentClient(AgentEndpoint endpoint)
    : endpoint_(std::move(endpoint)),
      claim_(random_token()),
      connections_(std::make_unique<AgentConnections>(endpoint_)) {}

AgentClient::AgentClient(AgentEndpoint endpoint, AgentCarrier carrier)
    : endpoint_(std::move(endpoint)), claim_(random_token()), carrier_(std::move(carrier)) {}

AgentClient::~AgentClient() = default;

template <typename Reader>
auto AgentClient::ask(std::string_view method, const std::string& route, const Json& body,
                      const CallLimit& limit, const Reader& read) const {
    AgentConnections::Response answer;
    if (carrier_) {
        const AgentAnswer carried = carrier_(std::string(method), route, body, limit);
        answer = {carried.status, to_text(carried.body)};
    } else {
        answer =
            connections_->exchange(std::string(method), route, body.is_null() ? "" : to_text(body), limit);
    }
    const auto garbled = [&] {
        std::string start = printable(answer.body.substr(0, 200));
        std::ranges::replace(start, '\n', ' ');
        return GarbledAnswer(endpoint_, fmt::format("status {}, '{}'", answer.status, start));
    };
    try {
        const Json reply = parse_json(answer.body, "the answer");
        // A heal that failed comes with its evidence.
        if (answer.status / 100 == 2 || (answer.status == 500 && reply.contains("proven"))) {
            return read(reply);
        }
        const std::string message =
            fmt::format("agent {}: {}", endpoint_.url, reply.at("error").get<std::string>());
        if (answer.status == 410) {
            throw FaultEnded(message);
        }
        if (answer.status / 100 == 4) {
            throw AgentRefused(answer.status, message);
        }
        throw AgentUnreachable(message);
    } catch (const Json::exception&) {
        throw garbled();
    } catch (const InputError&) {
        throw garbled();
    }
}

Json AgentClient::call(std::string_view method, const std::string& route, const Json& body,
                       const CallLimit& limit) const {
    return ask(method, route, body, limit, [](const Json& reply) { return reply; });
}

Json AgentClient::signed_body(Json body) const {
    body["claim"] = claim_;
    if (!endpoint_.cluster.empty()) {
        body["cluster"] = endpoint_.cluster;
    }
    return body;
}

AgentStatus AgentClient::status(const CallLimit& limit) const {
    return ask("GET", "/status", {}, limit, [](const Json& reply) { return reply.get<AgentStatus>(); });
}

std::map<std::string, ProcessUsage> AgentClient::resources(const CallLimit& limit) const {
    return ask("GET", "/resources", {}, limit, [](const Json& reply) {
        return reply.at("services").get<std::map<std::string, ProcessUsage>>();
    });
}

ServiceStatus AgentClient::start_service(const std::string& name, const CallLimit& limit) const {
    return ask("POST", route_to("services", name) + "/start", signed_body({}), limit,
               [](const Json& reply) { return reply.get<ServiceStatus>(); });
}

Proof AgentClient::apply(const FaultRequest& request, const CallLimit& limit) const {
    const Instant began = Clock::now();
    const Json body{{"type", request.type}, {"lease_ms", request.lease.count()}, {"params", request.params}};
    Proof proof = ask("PUT", route_to("faults", request.id), signed_body(body), limit, checked_proof);
    if (proof.evidence.contains("boot_id_before")) {
        return await_boot(std::move(proof), {limit.timeout - since(began), limit.stop});
    }
    return proof;
}

Proof AgentClient::await_boot(Proof pending, const CallLimit& limit) const {
    const auto has_booted = [&] {
        try {
            pending.evidence["boot_id_after"] = status({5s, limit.stop}).boot_id;
            return pending.evidence["boot_id_after"] != pending.evidence["boot_id_before"];
        } catch (const AgentUnreachable&) {
            return false;
        }
    };
    pending.proven = wait_for(has_booted, limit.timeout, limit.stop, 250ms);
    if (pending.proven) {
        pending.evidence.erase("reason");
    } else {
        pending.evidence["reason"] = "the agent did not come back with another boot id in time";
    }
    return pending;
}

void AgentClient::renew(const std::string& id, Duration lease, const CallLimit& limit) const {
    ask("PUT", route_to("faults", id), {{"lease_ms", lease.count()}}, limit, checked_proof);
}

Proof AgentClient::heal(const std::string& id, const CallLimit& limit) const {
    return ask("DELETE", route_to("faults", id), {}, limit, checked_proof);
}

std::vector<HealedFault> AgentClient::heal_all(const CallLimit& limit) const {
    return ask("DELETE", "/faults", {}, limit, [](const Json& reply) {
        std::vector<HealedFault> healed;
        for (const Json& fault : reply.at("faults")) {
            healed.push_back({fault.at("id"), fault.at("type"), checked_proof(fault)});
        }
        return healed;
    });
}

std::vector<FaultInForce> AgentClient::list(const CallLimit& limit) const {
    return ask("GET", "/faults", {}, limit,
               [](const Json& reply) { return reply.at("faults").get<std::vector<FaultInForce>>(); });
}

void AgentClient::claim(const std::string& owner, Duration lease, const CallLimit& limit) const {
    call("PUT", "/claim", signed_body({{"owner", owner}, {"lease_ms", lease.count()}}), limit);
}

void AgentClient::release(const CallLimit& limit) const {
    call("DELETE", "/claim/" + claim_, {}, limit);
}

}  // namespace failover
