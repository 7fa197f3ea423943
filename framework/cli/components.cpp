#include <failover/load/tool.hpp>

#include "commands.hpp"

namespace failover {

Registry built_in_registry() {
    Registry registry;
    register_null_components(registry);
    register_load_tool(registry);
    return registry;
}

}  // namespace failover
