#include "commands.hpp"

namespace failover {

Registry built_in_registry() {
    Registry registry;
    register_null_components(registry);
    return registry;
}

}  // namespace failover
