#include <failover/scripted/scripted.hpp>

namespace failover {

void register_scripts(Registry& registry) {
    registry.checkers.add(script_cluster_checker());
    registry.validators.add(script_data_validator());
    registry.tools.add(script_external_data_validator());
    registry.tools.add(script_external_tool());
    registry.tools.add(client_conformance_tool());
}

}  // namespace failover
