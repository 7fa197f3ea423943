// What <cluster> means both in a lab and on real hosts.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

// The configuration's one <cluster>. Throws InputError.
const Element& cluster_element(const Config& config);
// The kind that it names, by `kind` or by lab="true"; by default, hosts. Throws InputError.
const ClusterKind& chosen_cluster_kind(const Registry& registry, const Config& config);
// The attributes of the built-in kinds: `kind`, `lab` and `gateway`.
Settings cluster_attributes(const Config& config);

// `name`, `faults` and `peer.addresses`; `name`, `nodes` and `port`.
Declarations common_node_attributes();
Declarations common_service_attributes();

// The node that the common attributes describe.
Node node_from(const Settings& attributes, std::string address);

// A plain name that a target would not take for a selector.
bool is_node_name(const std::string& name);

// Each throws InputError, blaming `origin`, if the name is taken or a node is unknown.
void add_node(Topology& topology, Node node, const Origin& origin);
void add_service(Topology& topology, const Settings& attributes, const Origin& origin);

}  // namespace failover
