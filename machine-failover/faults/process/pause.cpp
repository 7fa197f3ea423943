#include <machine-failover/faults/process/process_faults.hpp>

namespace failover {

std::string PauseProcess::obstacle(const Host& /*host*/, const HostService* service) const {
    return service->signal_obstacle();
}

Json PauseProcess::plan(const Injection& injection) const {
    injection.service().require_expected(injection.id());
    return Json::object();
}

Proof PauseProcess::apply(Injection& injection) const {
    return injection.service().pause(injection.id());
}

Proof PauseProcess::undo(Injection& injection) const {
    return injection.service().unpause(injection.id());
}

}  // namespace failover
