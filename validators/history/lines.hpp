// The lines of a file of JSON Lines, read piece by piece. An instance belongs to one thread.
#pragma once

#include <fstream>
#include <optional>

#include <failover/base/files.hpp>

namespace failover::history {

// As a JSON value, and again in a witness, a line can take a hundred times its length in memory.
constexpr std::size_t max_line_bytes = std::size_t{8} << 20;

// Failures throw InputError, with a message that does not name the file.
class LineSource {
public:
    // Each line is followed in memory by at least `padding` bytes that may be read.
    LineSource(const fs::path& path, std::size_t padding);

    // Without a byte-order mark or surrounding white space, and valid until the next call. Nothing at the
    // end.
    std::optional<std::string_view> next();

    // The rest is for a caller that does not cut the file at line ends. unread() is valid until refill().
    std::string_view unread() const { return unread_; }
    void skip(std::size_t bytes) { unread_.remove_prefix(bytes); }
    bool read_to_end() const { return file_.eof(); }
    // Adds the next piece of the file to unread().
    void refill();

private:
    std::ifstream file_;
    std::size_t padding_;
    std::string buffer_;
    std::string_view unread_ = buffer_;
};

// Whether `line` is the beginning of a JSON object, and wrong only in that it does not go on.
bool is_cut_off(std::string_view line);

}  // namespace failover::history
