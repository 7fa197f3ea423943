#include <failover/machine_faults/family.hpp>

namespace failover {

Family machine_family() {
    return {};
}

}  // namespace failover
