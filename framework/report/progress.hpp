// A run as it happens, on standard error: plain lines in a pipe; on a terminal also colour, and a status line
// that is redrawn below them. Belongs to one thread.
#pragma once

#include <map>

#include <failover/base/time.hpp>
#include <failover/record/event.hpp>

namespace failover {

// For a command that keeps no events: logs each second of load, and each note as a warning.
class EventPrinter final : public EventSink {
public:
    void emit(std::string_view kind, Json fields) override;
};

class Progress {
public:
    Progress();
    ~Progress();

    void add(const Event& event);
    // Redraws the status line.
    void tick();

private:
    void track(const Event& event);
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
