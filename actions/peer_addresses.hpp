// Which addresses a network fault on one node must name to cover other nodes. An object never changes.
#pragma once

#include <map>

#include <failover/core/cluster.hpp>
#include <failover/core/context.hpp>

namespace failover {

class PeerAddresses {
public:
    // Asks the cluster's agents.
    explicit PeerAddresses(const Context& context);
    // `topology` must outlive this object. `controller` holds the addresses of the machine that runs the
    // clients.
    PeerAddresses(const Topology& topology, const std::map<std::string, ReportedAddresses>& reports,
                  const Strings& controller);

    // The parameter `peers` for the agent on `node`. Each of `peers` is a node's name or an address, and
    // `node` itself is left out unless nothing else is named. Throws if a node's host name cannot be
    // resolved.
    std::string for_node(const std::string& node, const Strings& peers) const;

private:
    Strings addresses_of(const std::string& peer, const std::string& seen_from) const;

    const Topology& topology_;
    std::map<std::string, Strings> declared_;    // by node: what its `address` stands for
    std::map<std::string, Strings> discovered_;  // by node: the reported addresses that are its alone
    std::map<std::string, Strings> protected_;   // by node
};

// Throws InputError unless `peers` is "all", or lists only node names and numeric addresses.
void check_peers(const Topology& topology, const Strings& peers);

}  // namespace failover
