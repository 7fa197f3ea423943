#include <failover/machine_faults/family.hpp>
#include <failover/machine_faults/reboot.hpp>

namespace failover {

Family machine_family() {
    return {.faults = {{"Reboot", std::make_shared<Reboot>()}}, .settings = {{.name = "reboot.command"}}};
}

}  // namespace failover
