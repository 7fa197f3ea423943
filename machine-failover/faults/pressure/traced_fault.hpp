// Faults that work by tracing a service. A thread can have one tracer only, so all such faults on a service
// share a process. It takes its rules from the ledger, outlives the agent, and exits when no rule is left.
#pragma once

#include <machine-failover/host/fault.hpp>
#include <machine-failover/tracer/tracer.hpp>

namespace failover {

class TracedFault : public Fault {
public:
    std::string obstacle(const Host& host, const HostService* service) const override;
    Json plan(const Injection& injection) const override;
    Proof apply(Injection& injection) const final;
    std::string renew(const Injection& injection, Duration lease) const final;
    Proof undo(Injection& injection) const override;

protected:
    virtual TraceRule rule(const Injection& injection) const = 0;
    // Called once the rule is in force on every thread.
    virtual Proof observe(Injection& injection) const = 0;

    // For a helper: runs `call` in a thread that is under the fault's rule, and returns its result.
    static Json run_as_probe(Injection& injection, const std::function<Json()>& call);
};

// The tracer's process.
HiddenCommand trace_command();

}  // namespace failover
