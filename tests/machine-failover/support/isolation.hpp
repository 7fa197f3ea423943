// Keeps what a test does away from the machine.
#pragma once

namespace failover {

// Continues in a grandchild with its own pid, mount, network, IPC and UTS namespaces, as root of a user
// namespace if it was not root. The first process only passes on the exit status, and all that is inside dies
// with it. The first call needs a single thread; later calls do nothing.
void enter_private_namespaces();

// Kills every other process in those namespaces.
void end_other_private_processes();

}  // namespace failover
