#include <machine-failover/faults/disk/family.hpp>
#include <machine-failover/faults/machine/family.hpp>
#include <machine-failover/faults/network/family.hpp>
#include <machine-failover/faults/process/family.hpp>
#include <machine-failover/faults/resource/family.hpp>
#include <machine-failover/gateway/commands.hpp>

#include "commands.hpp"

namespace failover {

const Families& all_families() {
    static const Families families{
        process_family(),  network_family(), disk_family(),
        resource_family(), machine_family(), gateway_family(),
    };
    return families;
}

}  // namespace failover
