#include <failover/protocol/catalog.hpp>

namespace failover {

FaultTypes disk_fault_types() {
    return {};
}

}  // namespace failover
