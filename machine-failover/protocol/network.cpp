#include <failover/protocol/catalog.hpp>

namespace failover {

FaultTypes network_fault_types() {
    return {};
}

}  // namespace failover
