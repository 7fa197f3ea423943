// Child processes. Any thread may start one; a Subprocess then belongs to one thread at a time.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include <failover/base/files.hpp>
#include <failover/base/text.hpp>
#include <failover/base/time.hpp>

namespace failover {

struct Command {
    Strings argv;                                    // argv[0] is looked up in PATH
    fs::path directory;                              // empty: the parent's
    std::map<std::string, std::string> environment;  // added to the parent's
    // Borrowed descriptors; -1 is /dev/null. The child inherits no others.
    int input = -1;
    int output = -1;
    int errors = -1;
    std::vector<int> namespaces;  // borrowed descriptors of namespaces to join, in order
    bool unprivileged = false;    // see drop_privileges()
    // Runs in the child after it has joined `namespaces`, so it may make only async-signal-safe calls.
    // Returns false, with errno set, to abandon the start.
    std::function<bool()> before_exec;
};

// `script` run by `sh -c`.
Command shell_command(std::string script);

// A child in a session of its own, with default signal handling. Destruction kills its process group.
class Subprocess {
public:
    // Throws std::system_error if the program cannot be started.
    explicit Subprocess(const Command& command);
    Subprocess(Subprocess&& other) noexcept = default;
    Subprocess& operator=(Subprocess&&) = delete;
    ~Subprocess();

    pid_t pid() const { return pid_; }
    // The exit status (128 + N after signal N), or nothing if it still runs after `timeout`.
    std::optional<int> wait(Duration timeout);
    // Signals the child alone.
    void signal(int number);
    // Lets the child and its group outlive this object. If it still runs, the caller must reap it.
    void detach() { handle_.close(); }

private:
    pid_t pid_ = -1;
    Descriptor handle_;  // a pidfd; empty once moved from or detached
};

struct CommandResult {
    std::optional<int> status;  // nothing: it was killed at the time-out or on a stop request
    std::string output;         // the last 1 MiB of standard output and standard error

    bool ok() const { return status == 0; }
    // "exited with status 2: <the end of its output>" or "timed out".
    std::string describe() const;
};

// Runs `command` to its end and captures each output stream that it leaves at -1. What it leaves running
// in its process group is killed, unless `keep_children` is set and it ended by itself.
CommandResult run_command(Command command, Duration timeout, const std::stop_token& stop = {},
                          bool keep_children = false);

// Searches PATH, then the sbin directories that an ordinary user's PATH leaves out.
std::optional<fs::path> find_program(std::string_view name);

}  // namespace failover
