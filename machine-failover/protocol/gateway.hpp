// What a gateway's file and a campaign's file say alike about hosts that are reached by a road. Every
// error is an InputError with its origin.
#pragma once

#include <failover/base/config.hpp>
#include <failover/base/json.hpp>

namespace failover {

// ssh.*, salt.* and remote.*
Declarations gateway_keys();

// A way to run the relay on a node's host. A <node> chooses one by giving the attribute of that name.
struct RoadKind {
    std::string name;
    // Checks the node's attribute, and returns the host's TCP ports that the road needs, which no fault may
    // cut.
    Strings (*ports)(const Settings& node);
    bool slow = false;  // a request may take a second or more
};

// Of a <node>: one for each kind of road.
Declarations road_attributes();
// The road that the node gives, or null. Throws if it gives two, or a malformed one.
const RoadKind* road_of(const Settings& node);

struct SshAddress {
    std::string user;  // empty: OpenSSH's configuration decides
    std::string host;
    int port = 22;
    bool has_port = false;  // otherwise OpenSSH's configuration decides
};

// "[user@]host[:port]", with brackets around an IPv6 address.
std::optional<SshAddress> parse_ssh_address(const std::string& text);
// The node's `ssh`.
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
