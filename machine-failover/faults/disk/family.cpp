#include <failover/disk_faults/family.hpp>

namespace failover {

Family disk_family() {
    return {};
}

}  // namespace failover
