// An agent whose file lists <node> elements. It applies no fault to its own machine and keeps no state about
// any: it passes each request under /v1/nodes/NODE/ on to that node. Thread-safe.
#pragma once

#include <machine-failover/gateway/salt_road.hpp>

namespace failover {

class Gateway {
public:
    // Connects to nothing yet. Throws InputError. `stop` cuts short whatever is being relayed.
    Gateway(const Host& host, std::stop_token stop);

    // Never throws.
    AgentReply handle(const AgentRequest& request) const;

private:
    struct Destination {
        std::string name;
        std::string road_name;  // "ssh user@host" or "salt minion"
        std::unique_ptr<Road> road;
        RelayRequest relayed;  // without its request
    };

    std::unique_ptr<Road> make_road(const Settings& node);
    void add_destination(const Settings& node);
    void add_service(const Element& service, const std::vector<Settings>& nodes);
    AgentReply relay(const Destination& destination, AgentRequest request) const;
    AgentReply remove_copies(const Destination& destination, const std::string& peer) const;
    AgentReply on_every_node(const AgentRequest& request) const;
    AgentReply status() const;

    const Host& host_;
    std::stop_token stop_;
    SaltMaster salt_;
    std::vector<Destination> destinations_;
};

}  // namespace failover
