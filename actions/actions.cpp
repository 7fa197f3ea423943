#include <failover/actions/actions.hpp>
#include <failover/actions/agent_action.hpp>

namespace failover {

void register_actions(Registry& registry) {
    for (const FaultType& fault : fault_types()) {
        registry.actions.add(fault.name == "Partition" ? partition_action() : agent_action(fault));
    }
    registry.actions.add(rolling_restart_action());
    registry.actions.add(script_action("Script"));
    registry.actions.add(script_action("ScriptAction"));

    registry.providers.add(file_action_provider());
    registry.providers.add(environment_action_provider());
    registry.providers.add(script_action_provider());
}

}  // namespace failover
