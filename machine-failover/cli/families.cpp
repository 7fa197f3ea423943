#include <failover/disk_faults/family.hpp>
#include <failover/gateway/commands.hpp>
#include <failover/machine_faults/family.hpp>
#include <failover/network_faults/family.hpp>
#include <failover/process_faults/family.hpp>
#include <failover/resource_faults/family.hpp>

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
