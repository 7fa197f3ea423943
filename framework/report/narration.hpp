// Events in plain words.
#pragma once

#include <failover/base/json.hpp>
#include <failover/base/text.hpp>

namespace failover {

// "n1 leader, n2 follower, n3 down" for each service in a `members` event.
Strings describe_members(const Json& event);

// "KillProcess of redis on role:leader, 1s after a.end, for 500ms", for an action of a `task_planned` event.
std::string describe_plan(const Json& action);

// One line for the event, or nothing if it is not worth one.
std::string narrate(const Json& event);

}  // namespace failover
