#include <failover/network_faults/family.hpp>

namespace failover {

Family network_family() {
    return {};
}

}  // namespace failover
