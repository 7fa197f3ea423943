// With reboot.command, restarts the machine. Without it, restarts a node whose services are all managed.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

class Reboot : public Fault {
public:
    std::string obstacle(const Host& host, const HostService* service) const override;
    Json plan(const Injection& injection) const override;
    Proof apply(Injection& injection) const override;
    Proof undo(Injection& injection) const override;
};

}  // namespace failover
