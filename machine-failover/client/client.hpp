// Talks to one agent. Thread-safe: each call takes a connection of its own from a pool. Every call ends by
// its deadline, and throws AgentUnreachable if it is cut short by that or by a stop request.
#pragma once

#include <memory>

#include <machine-failover/protocol/messages.hpp>

namespace failover {

struct AgentEndpoint {
    std::string url;  // http[s]://host:port, followed by /v1/nodes/NODE to go through a gateway
    std::string token;
    fs::path ca;    // empty: the system's authorities
    fs::path cert;  // with `key`, for mutual TLS
    fs::path key;
    std::string cluster;  // if set, an agent with another cluster name refuses claims and faults
};

class AgentError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// The agent said no (4xx), and nothing happened.
class AgentRefused : public AgentError {
public:
    AgentRefused(int status, const std::string& message) : AgentError(message), status_(status) {}
    int status() const { return status_; }

private:
    int status_;
};

// The fault has been healed, or its lease ran out (410).
class FaultEnded : public AgentError {
public:
    using AgentError::AgentError;
};

// No answer, a failure (5xx) or a garbled one: the request may have taken effect.
class AgentUnreachable : public AgentError {
public:
    using AgentError::AgentError;
};

struct CallLimit {
    Duration timeout = 30s;
    std::stop_token stop;
};

struct FaultRequest {
    std::string id;  // see is_plain_name(); an agent accepts each only once
    std::string type;
    Duration lease = 10s;
    FaultParameters params;
};

struct HealedFault {
    std::string id;
    std::string type;
    Proof proof;
};

struct AgentAnswer {
    int status = 0;
    Json body = Json::object();
};

// Takes a request, such as GET "/status", to an agent by other means than a connection to its URL. Called
// from many threads. Throws AgentUnreachable if no answer comes.
using AgentCarrier = std::function<AgentAnswer(const std::string& method, const std::string& route,
                                               const Json& body, const CallLimit& limit)>;

class AgentConnections;

class AgentClient {
public:
    // Connects to nothing yet. Throws InputError for a malformed URL.
    explicit AgentClient(AgentEndpoint endpoint);
    // The endpoint's `url` is then only the agent's name in messages.
    AgentClient(AgentEndpoint endpoint, AgentCarrier carrier);
    ~AgentClient();

    const AgentEndpoint& endpoint() const { return endpoint_; }

    AgentStatus status(const CallLimit& limit = {}) const;
    // By service name.
    std::map<std::string, ProcessUsage> resources(const CallLimit& limit = {}) const;
    // Does nothing to a service that runs; refused while a fault holds it down.
    ServiceStatus start_service(const std::string& name, const CallLimit& limit = {}) const;

    // The lease counts from the answer. A fault that is not proven is still in force and must be healed.
    // After a real host's Reboot, this waits until the agent is back with another boot id.
    Proof apply(const FaultRequest& request, const CallLimit& limit = {}) const;
    // Never applies anything.
    void renew(const std::string& id, Duration lease, const CallLimit& limit = {}) const;
    // Not proven: the fault may still be there. Safe to repeat, and safe for an id that never arrived, which
    // the agent then refuses for good.
    Proof heal(const std::string& id, const CallLimit& limit = {}) const;
    std::vector<HealedFault> heal_all(const CallLimit& limit = {}) const;
    std::vector<FaultInForce> list(const CallLimit& limit = {}) const;

    // Takes or renews the node for this client, so that others' faults are refused (409). `owner` is what
    // they are told. Healing needs no claim.
    void claim(const std::string& owner, Duration lease, const CallLimit& limit = {}) const;
    void release(const CallLimit& limit = {}) const;

    // Any route, such as "/status". Returns the body of a 2xx answer.
    Json call(std::string_view method, const std::string& route, const Json& body,
              const CallLimit& limit) const;

private:
    template <typename Reader>
    auto ask(std::string_view method, const std::string& route, const Json& body, const CallLimit& limit,
             const Reader& read) const;
    Json signed_body(Json body) const;
    Proof await_boot(Proof pending, const CallLimit& limit) const;

    AgentEndpoint endpoint_;
    std::string claim_;
    std::unique_ptr<AgentConnections> connections_;  // null if there is a carrier
    AgentCarrier carrier_;
};

}  // namespace failover
