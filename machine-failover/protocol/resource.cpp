#include <failover/protocol/catalog.hpp>

namespace failover {

FaultTypes resource_fault_types() {
    return {};
}

}  // namespace failover
