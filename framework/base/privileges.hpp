// Who a process is, and how a lab's services stop being root.
#pragma once

#include <sys/types.h>

#include <failover/base/files.hpp>

namespace failover {

// The user and group that unprivileged commands see themselves as.
constexpr uid_t nobody_id = 65534;

// Root of the whole machine, and not merely of a user namespace. Async-signal-safe.
bool is_real_root();

// Moves the calling process, which must have one thread, into a new user namespace where its present user
// and group appear as `id`. Async-signal-safe. Returns false with errno set.
bool enter_user_namespace(uid_t id);

// Leaves uid 0 for good. Real root becomes `nobody` and keeps only the right to read, so that a command can
// still use files beside a configuration in a private directory. The root of a user namespace has no other
// user to become, so it enters a nested namespace where it is `nobody`. Any other user stays as it is.
// Async-signal-safe. Returns false with errno set.
bool drop_privileges();

// Lets commands that dropped their privileges write to `path`.
void give_to_unprivileged(const fs::path& path);

}  // namespace failover
