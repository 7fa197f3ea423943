#include <failover/process_faults/family.hpp>

namespace failover {

Family process_family() {
    return {};
}

}  // namespace failover
