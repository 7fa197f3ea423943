// Campaigns against a Fleet's etcd. The tests that use them need the program `failover`.
#pragma once

#include <tests/machine-failover/fleet/fleet.hpp>

namespace failover {

// Isolates the leader, and then kills it.
constexpr const char* isolate_then_kill = R"(<task name="both">
  <action id="cut" type="Partition" target="role:leader" at="1s" duration="1s"/>
  <action type="KillProcess" target="same:cut" after="cut.end" duration="500ms"/>
</task>)";

// Writes NAME.xml for one round of the actions among `elements`, on the cluster called staging.
fs::path write_campaign(const Fleet& fleet, const std::string& elements,
                        const std::string& name = "campaign");

// Runs a campaign of isolate_then_kill, which must pass with both faults proven and healed.
void expect_campaign_to_pass(const fs::path& file);

}  // namespace failover
