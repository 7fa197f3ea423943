#include <failover/base/subprocess.hpp>
#include <machine-failover/faults/machine/reboot.hpp>

namespace failover {
namespace {

// The agent goes down with the machine, so the client completes the proof when it sees another boot id.
Proof reboot_machine(const Host& host) {
    const std::string before = boot_id();
    const CommandResult result =
        run_command(shell_command(host.settings().text("reboot.command")), 20s, {}, true);
    if (!result.ok()) {
        throw std::runtime_error("reboot.command " + result.describe());
    }
    return {.evidence = {{"boot_id_before", before}, {"reason", "the machine has yet to boot again"}}};
}

}  // namespace

std::string Reboot::obstacle(const Host& host, const HostService* /*service*/) const {
    const auto services = host.services();
    const auto is_managed = [](const HostService* service) {
        return service->kind() == ServiceKind::managed;
    };
    const bool is_lab_node = !services.empty() && std::ranges::all_of(services, is_managed);
    return is_lab_node || host.settings().given("reboot.command") ? ""
                                                                  : "the agent's file sets no reboot.command";
}

Json Reboot::plan(const Injection& injection) const {
    return {{"machine", injection.host().settings().given("reboot.command")}};
}

Proof Reboot::apply(Injection& injection) const {
    if (injection.record().at("machine")) {
        return reboot_machine(injection.host());
    }
    Proof proof{.proven = true};
    int ended = 0;
    bool any_was_there = false;
    for (const HostService* service : injection.host().services()) {
        Proof ending = service->take_down(injection.id(), Ending::kill_and_hold);
        proof.evidence["ended"][service->name()] = ending.evidence.at("ended");
        ended += ending.evidence.at("contact").get<int>();
        any_was_there = any_was_there || ending.proven;
        if (!ending.proven && !ending.evidence.at("ended").empty()) {
            return ending;
        }
    }
    if (!any_was_there) {
        return {.evidence = {{"reason", "no service was running"}}};
    }
    proof.evidence["contact"] = ended;
    sleep_for(injection.params().duration("downtime"));
    return proof;
}

Proof Reboot::undo(Injection& injection) const {
    Proof proof{.proven = true};
    if (injection.record().at("machine")) {
        return proof;
    }
    for (const HostService* service : injection.host().services()) {
        const bool at_boot = service->attributes().flag("boot");
        Proof step = at_boot ? service->bring_up(injection.id()) : service->leave_down(injection.id());
        if (!step.proven) {
            return step;
        }
        proof.evidence[at_boot ? "at_boot" : "left_down"].push_back(step.evidence);
    }
    return proof;
}

}  // namespace failover
