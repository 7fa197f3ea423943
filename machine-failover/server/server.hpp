// The agent's HTTP front: token, TLS and limits. Each connection has a thread, and a slow or silent client
// can only lose its own.
#pragma once

#include <list>
#include <thread>

#include <machine-failover/agent/routes.hpp>

namespace failover {

class TlsContext;
struct ClientSlot;

using RequestHandler = std::function<AgentReply(const AgentRequest&)>;

class AgentServer {
public:
    // Binds the host's `listen` address. Throws InputError. `handler` is called from many threads.
    AgentServer(const Host& host, RequestHandler handler);
    ~AgentServer();

    std::string url() const;
    // Serves until `stop`, then finishes the requests that are being handled.
    void run(const std::stop_token& stop);

private:
    void admit(Descriptor socket, std::string peer);
    void converse(ClientSlot& slot);
    void audit_bad_token(const std::string& peer);

    const Host& host_;
    RequestHandler handler_;
    std::string token_;
    std::unique_ptr<TlsContext> tls_;
    Descriptor listener_;
    std::atomic<std::int64_t> bad_tokens_ = 0;
    std::atomic<Instant> next_bad_token_entry_;
    std::list<ClientSlot> clients_;  // oldest first; belongs to the thread in run()
};

}  // namespace failover
