// Runs commands on one host, over a login that is kept for reuse.
#pragma once

#include <failover/base/subprocess.hpp>

namespace failover {

class SshShell {
public:
    virtual ~SshShell() = default;

    // `line` is for the user's login shell there. Returns its exit status and both of its outputs. Throws
    // std::runtime_error, naming the cause, if the host cannot be reached. Thread-safe.
    virtual CommandResult run(const std::string& line, std::string_view input, Duration timeout,
                              const std::stop_token& stop) = 0;
};

}  // namespace failover
