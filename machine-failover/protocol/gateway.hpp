// What a gateway's file and a campaign's file say alike about hosts that are reached by SSH or Salt. Every
// error is an InputError with its origin.
#pragma once

#include <failover/base/config.hpp>
#include <failover/base/json.hpp>

namespace failover {

// ssh.*, salt.* and remote.*
Declarations gateway_keys();

// Of a <node>: `ssh` and `salt`.
Declarations road_attributes();
// Whether the node gives one of those. Throws if it gives both, or a malformed one.
bool is_relayed(const Settings& node);

struct SshAddress {
    std::string user;
    std::string host;
    int port = 22;
};

// The node's ssh="user@host[:port]", with brackets around an IPv6 address.
SshAddress ssh_address(const Settings& node);

// Of a <service> in any agent's file. Families of faults add their own.
Declarations agent_service_attributes();
// Of a <service> that is passed on to hosts, `nodes` aside.
Declarations relayed_service_attributes();

// `service` as the agent of one node reads it: without `nodes`, with absolute paths, and with ${node.name},
// ${node.address}, ${node.index} and every other variable replaced. `index` counts from 1.
Element service_on_node(const Config& config, Element service, const Settings& node, std::size_t index);

// A <property> that an agent reads back as exactly `value`.
Element property_element(const std::string& name, std::string_view value);

// Without origins.
void to_json(Json& json, const Element& element);
void from_json(const Json& json, Element& element);

}  // namespace failover
