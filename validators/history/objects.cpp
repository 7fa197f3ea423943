#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/history/edn.hpp>
#include <failover/history/objects.hpp>
#include <failover/history/reader.hpp>

namespace failover::history {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// What is in doubt counts as JSON Lines, whose reader names the most causes.
FileForm form_of(std::string_view text) {
    text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    std::string first;
    for (std::size_t at = 0; first.size() < 3 && (at = text.find_first_not_of(" \t\r\n", at)) != text.npos;
         ++at) {
        first += text[at];
    }
    if (first.empty() || text.substr(0, 2).find('\0') != text.npos) {
        return FileForm::json_lines;
    }
    if (first.starts_with('[')) {
        return first == "[{\"" ? FileForm::json_array : FileForm::edn;
    }
    const bool edn = first.starts_with("{:") || first.starts_with("{;") || first.find_first_of("(;#") == 0;
    return edn ? FileForm::edn : FileForm::json_lines;
}

// The length of the object that `text` begins with, by its brackets alone. Nothing if it does not end.
std::optional<std::size_t> json_object_length(std::string_view text) {
    if (!text.starts_with('{')) {
        throw InputError("an element of the array is not a JSON object");
    }
    std::size_t depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '"') {
            for (++at; at < text.size() && text[at] != '"'; ++at) {
                at += text[at] == '\\' ? 1 : 0;
            }
        } else if (text[at] == '{') {
            ++depth;
        } else if (text[at] == '}' && --depth == 0) {
            return at + 1;
        }
    }
    return std::nullopt;
}

// Whether a later line of `text` opens a map no further right than `column`, as the next entry would.
bool holds_later_entry(std::string_view text, std::size_t column) {
    for (std::size_t end = 0; (end = text.find_first_of("\r\n", end)) != text.npos;) {
        const std::size_t first = text.find_first_not_of(" \t", ++end);
        if (first != text.npos && first - end <= column && (text[first] == '{' || text[first] == '#')) {
            return true;
        }
    }
    return false;
}

[[noreturn]] void reject_length() {
    throw InputError(fmt::format("a history must have fewer than {} lines and entries", max_lines));
}

}  // namespace

ObjectSource::ObjectSource(const fs::path& path, std::size_t padding)
    : file_(path, padding), padding_(padding) {}

std::optional<std::string_view> ObjectSource::next() {
    if (line_ == 0) {
        line_ = 1;
        refill();
        form_ = form_of(file_.unread());
    }
    return form_ == FileForm::json_lines ? next_line() : next_element();
}

std::optional<std::string_view> ObjectSource::next_line() {
    while (line_ends_ < max_lines) {
        line_ = static_cast<Position>(++line_ends_);
        const std::optional<std::string_view> text = file_.next();
        if (!text) {
            return std::nullopt;
        }
        if (!text->empty()) {
            count_entry();
            return text;
        }
    }
    reject_length();
}

std::optional<std::string_view> ObjectSource::next_element() {
    while (skip_to_element()) {
        count_entry();
        std::optional<std::size_t> length = element_length(written());
        while (!length && read_more()) {
            length = element_length(written());
        }
        const std::string_view text = written().substr(0, length.value_or(std::string_view::npos));
        if (!length) {
            // A bracket or a quotation mark that is missing in the middle must not hide the rest of the file.
            if (holds_later_entry(text, column_) || (form_ == FileForm::json_array && !is_cut_off(text))) {
                throw InputError("the entry is not closed, and is not the last");
            }
            cut_line_ = line_;
            return std::nullopt;
        }
        advance(*length);
        if (form_ == FileForm::json_array) {
            return text;
        }
        if (const std::size_t size = translated_.size(); size > 0) {
            translated_.append(padding_, ' ');
            return std::string_view(translated_).substr(0, size);
        }
    }
    if (stage_ == Stage::in_brackets || !file_.unread().empty()) {
        cut_line_ = line_;
    }
    return std::nullopt;
}

// Passes over separators, comments and the outer brackets. Returns false at the end of the file.
bool ObjectSource::skip_to_element() {
    while (true) {
        const std::string_view text = written();
        line_ = static_cast<Position>(line_ends_ + 1);
        const std::size_t comment = text.starts_with(';') ? text.find_first_of("\r\n") : 0;
        if ((text.size() < byte_order_mark.size() || comment == text.npos) && read_more()) {
            continue;
        }
        if (text.empty()) {
            return false;
        }
        if (const std::size_t blank = std::max(comment, text.find_first_not_of(" \t\r\n,")); blank > 0) {
            advance(std::min(blank, text.size()));
        } else if (text.starts_with(byte_order_mark)) {
            file_.skip(byte_order_mark.size());
        } else if (stage_ == Stage::start && (text[0] == '[' || text[0] == '(')) {
            stage_ = Stage::in_brackets;
            closer_ = text[0] == '[' ? ']' : ')';
            advance(1);
        } else if (stage_ == Stage::in_brackets && text[0] == closer_) {
            stage_ = Stage::after_brackets;
            advance(1);
        } else if (stage_ == Stage::after_brackets) {
            throw InputError(fmt::format("there is more after the history's closing '{}'", closer_));
        } else {
            stage_ = stage_ == Stage::start ? Stage::bare_entries : stage_;
            return true;
        }
    }
}

std::optional<std::size_t> ObjectSource::element_length(std::string_view text) {
    return form_ == FileForm::edn ? translate_edn_map(text, field_names, translated_)
                                  : json_object_length(text);
}

// The unread text without the zeros in which a file can end if its machine lost power.
std::string_view ObjectSource::written() const {
    const std::string_view text = file_.unread();
    return text.substr(0, text.size() - zeros_);
}

void ObjectSource::refill() {
    file_.refill();
    zeros_ = file_.unread().size() - (file_.unread().find_last_not_of('\0') + 1);
}

bool ObjectSource::read_more() {
    if (file_.read_to_end()) {
        return false;
    }
    if (file_.unread().size() >= max_line_bytes) {
        throw InputError(
            fmt::format("an entry or a comment must be closed within {} MiB", max_line_bytes >> 20));
    }
    refill();
    return true;
}

void ObjectSource::advance(std::size_t bytes) {
    std::string_view text = file_.unread().substr(0, bytes);
    for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
        ++line_ends_;
        column_ = 0;
    }
    column_ += text.size();
    file_.skip(bytes);
    if (line_ends_ >= max_lines) {
        reject_length();
    }
}

void ObjectSource::count_entry() {
    ++count_;
    position_ = std::max(position_ + 1, line_);
    if (position_ > max_lines) {
        reject_length();
    }
}

}  // namespace failover::history
