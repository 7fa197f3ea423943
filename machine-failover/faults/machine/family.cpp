#include <machine-failover/faults/machine/family.hpp>
#include <machine-failover/faults/machine/reboot.hpp>

namespace failover {

Family machine_family() {
    return {.faults = {{"Reboot", std::make_shared<Reboot>()}}, .settings = {{.name = "reboot.command"}}};
}

}  // namespace failover
