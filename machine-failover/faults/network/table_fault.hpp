// What the faults that live in an nftables table share: planning, proof by probes, and undoing.
#pragma once

#include <machine-failover/faults/network/probe.hpp>
#include <machine-failover/faults/network/table.hpp>
#include <machine-failover/host/fault.hpp>

namespace failover::network {

class TableFault : public Fault {
public:
    std::string obstacle(const Host& host, const HostService* service) const override;
    Json plan(const Injection& injection) const final;
    Proof apply(Injection& injection) const final;
    std::string renew(const Injection& injection, Duration lease) const final;
    Proof undo(Injection& injection) const final;
    void run_helper(Injection& injection, Helper& helper) const final;

protected:
    // Throws InputError.
    virtual Traffic traffic(const Injection& injection) const = 0;
    // Creates the table. Called outside the fault's network namespace, so that it can start a helper.
    virtual void install(Injection& injection, const Table& table, const Traffic& traffic) const = 0;
    // Measures the effect on one path.
    virtual Proof observe(const Settings& params, const ProbePath& path) const = 0;
    // Whether a measurement is quick enough to be repeated for every peer.
    virtual bool observes_every_peer() const { return false; }
    // The work of a helper that install() started, in the fault's network namespace. What it returns joins
    // the evidence of healing.
    virtual Json help(const Injection& /*injection*/, Helper& /*helper*/) const { return Json::object(); }
};

// The table that plan() chose.
Table table_of(const Injection& injection);

// Injection::in_network(), but it throws Conflict if the namespace is gone.
void within_network(const Injection& injection, const std::function<void()>& work);

// `evidence` with the verdict `seen`, which counts only if the control probe arrived. `otherwise` is the
// reason given if it was not seen.
Proof probe_proof(const ProbeResult& result, bool seen, Json evidence, std::string_view otherwise);

// Proven if one probe is lost.
Proof observe_cut(const ProbePath& path);

// Measures a fault that strikes `percent` of the packets at random. It sends enough probes that a fault which
// works cannot plausibly miss them all, and `count` says how many were struck, which `struck` names.
Proof observe_share(const ProbePath& path, double percent, ProbeBurst burst, const std::string& struck,
                    const std::function<std::size_t(const ProbeResult&)>& count);

}  // namespace failover::network
