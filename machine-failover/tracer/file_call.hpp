// What the system call at which a traced thread has stopped would do to files.
#pragma once

#include <optional>
#include <vector>

#include <failover/base/files.hpp>

namespace failover {

enum class FileOperation {
    read,
    write,
    sync,
    change,  // opening to write, creating, renaming, deleting, resizing
};

// A file or directory that a call acts on.
struct FileUse {
    FileOperation operation;
    fs::path path;  // through /proc, so it holds whatever the thread's mount namespace is

    bool is_inside(const fs::path& dir) const;
};

// Nothing unless the thread is entering a call. Then the files that it uses, which for most calls are none.
// Its absolute paths start from `root`.
std::optional<std::vector<FileUse>> files_of_call(pid_t thread, const fs::path& root);

// Whether fail_call() knows this processor's registers.
bool can_fail_calls();
// Makes the call that the thread is entering or leaving return `error`. One that it enters is never run.
void fail_call(pid_t thread, int error);

}  // namespace failover
