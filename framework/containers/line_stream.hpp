// A child process that takes and gives lines, and is killed on destruction. One thread may read while another
// sends.
#pragma once

#include <failover/containers/cli_tool.hpp>

namespace failover {

class LineStream {
public:
    // Throws std::system_error.
    explicit LineStream(Command command);

    // Returns false if the child has gone.
    bool send(const std::string& line) const;
    // Nothing at the end of its output, on time-out and on a stop request.
    std::optional<std::string> read(Duration timeout, const std::stop_token& stop);
    bool has_ended() const { return ended_; }
    // The last line of its standard error.
    std::string complaint() const;

private:
    Descriptor socket_;
    Capture errors_;
    std::optional<Subprocess> child_;
    std::string unread_;
    bool ended_ = false;
};

// `command`, changed so that it dies with the thread that starts it. For one that ignores its input.
Command tied_to_thread(Command command);

}  // namespace failover
