// Writes a history as JSON Lines. An instance belongs to one thread at a time. Failures throw system_error.
#pragma once

#include <failover/base/files.hpp>
#include <failover/history/call.hpp>

namespace failover::history {

class Writer {
public:
    // Lines that would take the file past `limit` bytes are dropped. What is left is still a history.
    Writer(const fs::path& path, std::int64_t limit);

    void add(Json line);
    // These add invocation_line() and completion_line(), several times as fast.
    void add_invocation(const Call& call);
    void add_completion(const Call& call);
    // Writes what is buffered. The last line also lists `faults`, so that a witness can name them.
    void close(const Faults& faults);

    bool truncated() const { return truncated_; }

private:
    void add_text(std::string_view line);

    Descriptor file_;
    std::int64_t limit_;
    std::int64_t size_ = 0;
    std::string buffer_;  // never empty after the first line, so that close() can add to the last
    bool truncated_ = false;
};

}  // namespace failover::history
