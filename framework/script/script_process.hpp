// A running Script, whose time and output are bounded. Belongs to one thread at a time. Destruction kills its
// process group.
#pragma once

#include <failover/base/subprocess.hpp>
#include <failover/config/censor.hpp>
#include <failover/script/script.hpp>

namespace failover {

// A script broke its side of the bargain. The message names it.
class ScriptError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class ScriptProcess {
public:
    struct Manner {
        bool listens = false;  // it reads what send() writes, and not /dev/null
        bool answers = false;  // its standard output goes to read_line(), and not to the log
        bool may_flood = false;
    };

    ScriptProcess(const Context& context, Script script, Manner manner);
    ~ScriptProcess();

    pid_t pid() const { return process_->pid(); }

    // Never waits: returns false if the script does not read. `line` is shorter than 4 KiB.
    bool send(const std::string& line);
    // For a line of any length. Returns false if the script has ended, or has not read it by the deadline;
    // it may then have read a part. Throws as read_line() does.
    bool send(const std::string& line, Instant deadline);

    // These two throw ScriptError once the script has written over 1 MiB since renew_allowance().
    // The next line that is not blank. Nothing: the script has ended, or the time is up.
    std::optional<std::string> read_line(Instant deadline, const std::stop_token& stop = {});
    // The exit status, or nothing if it still runs.
    std::optional<int> wait(Instant deadline, const std::stop_token& stop = {});
    void renew_allowance() { written_ = 0; }

    // Once it has ended: lets what it started in the background live on.
    void release();

    // The end of what it has logged, without secrets.
    std::string said() const { return printable(trim(tail_)); }
    // "script.checker exited with status 2: its last line"; or, if it still runs, that it did not do `what`
    // in time.
    std::string describe(std::string_view what, Duration allowed);
    // Throws ScriptError: `line` is not what was `expected`.
    [[noreturn]] void reject(std::string_view line, std::string_view expected) const;

private:
    bool pump(Instant deadline);
    void take(Descriptor& from, std::string& into);
    void log_lines(bool all);

    Script script_;
    Manner manner_;
    Censor censor_;
    Descriptor input_;
    Descriptor output_;
    Descriptor errors_;
    std::optional<Subprocess> process_;
    std::optional<int> status_;
    std::string unread_;
    std::string unlogged_;  // a secret is recognised only in a whole line
    std::string tail_;
    std::size_t written_ = 0;
};

}  // namespace failover
