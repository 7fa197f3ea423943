// The agent on a host that is reached by SSH: the installed one, or a copy of the portable archive.
#pragma once

#include <mutex>

#include <failover/base/settings.hpp>
#include <machine-failover/ssh/shell.hpp>

namespace failover {

// Thread-safe. Every failure is a std::runtime_error that names the cause.
class AgentCopy {
public:
    // Both outlive it. `settings` has the gateway's keys.
    AgentCopy(const Settings& settings, SshShell& shell) : settings_(settings), shell_(shell) {}

    // What to run on the host. The first call looks there, and copies the archive if this version is missing.
    std::string program(const std::stop_token& stop);
    // Makes the next program() look again. Returns false if that would change nothing.
    bool forget();
    // Removes the copies of every version. Returns whether there were any.
    bool remove(const std::stop_token& stop);

private:
    bool may_copy() const;
    std::string choose(const std::stop_token& stop) const;
    std::string copy(const std::stop_token& stop) const;
    fs::path archive_for(const std::string& architecture) const;
    // Runs `script` by `sh`, as the agent's user, with $copies set. Returns what it gave to `answer`.
    std::string ask(const std::string& script, std::string_view input, const std::stop_token& stop) const;

    const Settings& settings_;
    SshShell& shell_;
    std::mutex mutex_;
    std::string program_;
};

}  // namespace failover
