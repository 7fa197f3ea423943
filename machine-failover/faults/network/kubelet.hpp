// Keeps kubelet's probes out of a pod's network faults, or a cut would get the server restarted. A probe
// comes from the node's address, and often to the clients' port. So do clients on that node and behind a
// NodePort, which must still feel the fault; so a probe is also told by what it sends. Thread-safe.
#pragma once

#include <failover/base/settings.hpp>
#include <machine-failover/protocol/address.hpp>
#include <machine-failover/protocol/container.hpp>

namespace failover::network {

struct KubeletProbes {
    // protect.probes and protect.probes.from
    static Declarations settings();
    // Throws InputError.
    static KubeletProbes from(const Settings& settings);

    // What a fault's table needs for spare_rules(): a set and a chain that note the probes' connections.
    std::string noting_script(const std::string& table) const;
    // Rules that accept the probes' packets in both directions.
    Strings spare_rules() const;

    std::vector<Address> sources;
    std::vector<SparedProbe> probes;
};

}  // namespace failover::network
