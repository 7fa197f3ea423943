#include <failover/resource_faults/family.hpp>

namespace failover {

Family resource_family() {
    return {};
}

}  // namespace failover
