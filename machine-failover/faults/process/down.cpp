#include <failover/process_faults/process_faults.hpp>

namespace failover {

std::string DownFault::obstacle(const Host& /*host*/, const HostService* service) const {
    return service->restart_obstacle();
}

Json DownFault::plan(const Injection& injection) const {
    const HostService& service = injection.service();
    if (injection.params().flag("supervised") && service.kind() == ServiceKind::managed &&
        !service.supervised()) {
        throw Conflict("nothing would start " + service.name() + " again: its <service> is not supervised");
    }
    if (service.held_down_by().empty()) {
        service.require_running();
    }
    return Json::object();
}

Proof DownFault::undo(Injection& injection) const {
    const HostService& service = injection.service();
    return service.bring_up(injection.id(),
                            injection.params().flag("supervised") && service.kind() != ServiceKind::managed);
}

Proof KillProcess::apply(Injection& injection) const {
    return injection.service().take_down(injection.id(), Ending::kill);
}

Proof StopProcess::apply(Injection& injection) const {
    return injection.service().take_down(injection.id(), Ending::stop, injection.params().duration("grace"));
}

Json RestartProcess::plan(const Injection& injection) const {
    injection.service().require_running();
    return DownFault::plan(injection);
}

Proof RestartProcess::apply(Injection& injection) const {
    const Ending ending = injection.params().text("mode") == "kill" ? Ending::kill : Ending::stop;
    return injection.service().take_down(injection.id(), ending, injection.params().duration("grace"));
}

}  // namespace failover
