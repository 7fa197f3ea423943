// The control groups in which systemd keeps a unit's processes, under cgroup v2 or v1. It only reads them.
// Thread-safe.
#pragma once

#include <failover/base/proc.hpp>

namespace failover {

// The group of `unit`, such as "/system.slice/db.service", if `member` is in it or below it. Otherwise empty.
std::string control_group_of(const ProcessId& member, const std::string& unit);

// The processes in that group and the groups below it, oldest first.
Processes processes_in_control_group(const std::string& group);

}  // namespace failover
