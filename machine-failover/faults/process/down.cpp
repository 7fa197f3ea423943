#include <machine-failover/faults/process/process_faults.hpp>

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
    service.require_expected(injection.id());
    return Json::object();
}

Proof DownFault::undo(Injection& injection) const {
    const HostService& service = injection.service();
    return service.bring_up(injection.id(),
                            injection.params().flag("supervised") && service.kind() != ServiceKind::managed);
}

Ending DownFault::kill_ending(const Injection& injection) {
    const bool supervised = injection.params().flag("supervised") || injection.service().supervised();
    return supervised ? Ending::kill : Ending::kill_and_hold;
}

Proof RestartProcess::apply(Injection& injection) const {
    const Ending ending = injection.params().text("mode") == "kill" ? Ending::kill : Ending::stop;
    return injection.service().take_down(injection.id(), ending, injection.params().duration("grace"));
}

}  // namespace failover
