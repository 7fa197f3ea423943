// Faults that end or freeze a service's processes. The holds that HostService keeps are their whole undo
// record.
#pragma once

#include <failover/host/fault.hpp>

namespace failover {

// A fault that is healed by starting the service again.
class DownFault : public Fault {
public:
    std::string obstacle(const Host& host, const HostService* service) const override;
    Json plan(const Injection& injection) const override;
    Proof undo(Injection& injection) const override;
};

class KillProcess : public DownFault {
public:
    Proof apply(Injection& injection) const override;
};

class StopProcess : public DownFault {
public:
    Proof apply(Injection& injection) const override;
};

class RestartProcess : public DownFault {
public:
    Json plan(const Injection& injection) const override;
    Proof apply(Injection& injection) const override;
};

class CrashLoop : public DownFault {
public:
    Proof apply(Injection& injection) const override;
    Proof undo(Injection& injection) const override;
    void run_helper(Injection& injection, Helper& helper) const override;
};

class PauseProcess : public Fault {
public:
    std::string obstacle(const Host& host, const HostService* service) const override;
    Json plan(const Injection& injection) const override;
    Proof apply(Injection& injection) const override;
    Proof undo(Injection& injection) const override;
};

}  // namespace failover
