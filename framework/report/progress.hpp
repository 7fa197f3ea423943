// A run as it happens, on standard error: plain lines in a pipe; on a terminal also colour, and a status line
// that is redrawn below them. Belongs to one thread.
#pragma once

#include <map>

#include <failover/base/json.hpp>
#include <failover/base/time.hpp>

namespace failover {

class Progress {
public:
    Progress();
    ~Progress();

    void add(const Json& event);
    // Redraws the status line.
    void tick();

private:
    void track(const Json& event);
    std::string status_line() const;

    bool terminal_;
    bool colour_;
    std::int64_t began_;
    std::string task_;
    std::string phase_;
    std::string members_;
    std::map<std::string, std::string> faults_;  // those in force, by id
};

}  // namespace failover
