// The outer namespaces of a lab: no route out, and nothing in them outlives the controller.
#pragma once

#include <failover/base/files.hpp>

namespace failover {

// In memory, and private to each lab. Everything that a lab writes, logs aside, is below it.
inline const fs::path lab_root = "/run/failover";

// Throws InputError if a lab could not see `path`, since it has its own /run and /dev/shm.
void require_visible_in_lab(const fs::path& path);

// Call it while the process has one thread. It returns in a descendant, inside new namespaces; the calling
// process waits there and exits with that descendant's status. When the descendant ends, the caller dies, or
// the pipe `lifeline` loses its writer, the kernel removes every process, mount and interface of the lab.
// Throws InputError, saying what to change, if namespaces are forbidden.
void enter_sandbox(int lifeline);

}  // namespace failover
