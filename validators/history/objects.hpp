// Cuts a saved history into the JSON text of each entry, whichever form the file has. It holds one entry at a
// time. An instance belongs to one thread.
#pragma once

#include <failover/history/call.hpp>
#include <failover/history/lines.hpp>

namespace failover::history {

// The fields of an entry that any model reads.
constexpr std::array<std::string_view, 10> field_names{"process", "type", "f",      "key",    "value",
                                                       "time",    "node", "format", "faults", "final"};

enum class FileForm { json_lines, json_array, edn };

// Failures throw InputError, with a message that names neither the file nor the line.
class ObjectSource {
public:
    // Each text is followed in memory by at least `padding` bytes that may be read.
    ObjectSource(const fs::path& path, std::size_t padding);

    // The next entry, which is valid until the next call and may still be bad JSON. Nothing at the end.
    std::optional<std::string_view> next();

    // The form is told by the first characters, at the first call of next().
    FileForm form() const { return form_; }
    // The line on which the latest entry begins.
    Position line() const { return line_; }
    // That line too, unless entries share lines: each entry has a higher position than the one before.
    Position position() const { return position_; }
    Position count() const { return count_; }
    // The line at which an array or EDN ends too early, or 0.
    Position cut_line() const { return cut_line_; }

private:
    std::optional<std::string_view> next_line();
    std::optional<std::string_view> next_element();
    bool skip_to_element();
    std::optional<std::size_t> element_length(std::string_view text);
    std::string_view written() const;
    void refill();
    bool read_more();
    void advance(std::size_t bytes);
    void count_entry();

    LineSource file_;
    std::size_t padding_;
    FileForm form_ = FileForm::json_lines;
    std::string translated_;
    enum class Stage { start, bare_entries, in_brackets, after_brackets } stage_ = Stage::start;
    char closer_ = ']';
    std::size_t line_ends_ = 0;  // before the unread text
    std::size_t column_ = 0;     // of the unread text
    std::size_t zeros_ = 0;      // at the end of the unread text
    Position line_ = 0;
    Position position_ = 0;
    Position count_ = 0;
    Position cut_line_ = 0;
};

}  // namespace failover::history
