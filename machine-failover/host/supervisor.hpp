// The small process under which the agent runs a service's command. It adopts the command's orphans, keeps
// its output under a cap, and leaves in a file what any later agent needs to find it again.
#pragma once

#include <failover/base/proc.hpp>
#include <failover/base/subprocess.hpp>

namespace failover {

struct Supervision {
    std::string script;  // for sh -c
    fs::path directory;
    std::map<std::string, std::string> environment;
    bool unprivileged = false;
    fs::path log;
    std::int64_t log_limit = 0;
    fs::path state_file;
    // The command is the service itself: only one runs at a time, and what it leaves behind is killed.
    bool foreground = false;
    bool restart = false;  // run it again whenever it ends, until the supervisor gets SIGTERM
};

struct SupervisorState {
    ProcessId supervisor;
    ProcessId command;
    std::optional<int> exit_status;  // of the last command that ended
    bool stopping = false;           // it has had SIGTERM, and exits with its last child
};

// Returns the command's pid once it has begun, in the foreground perhaps under a supervisor that was there
// first. Throws std::runtime_error.
pid_t start_supervisor(const Supervision& supervision);
// Blank if no supervisor has run since the machine booted.
SupervisorState read_supervisor_state(const fs::path& state_file);

// The hidden subcommand `supervisor`.
int supervisor_main();

}  // namespace failover
