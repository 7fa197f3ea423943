#include <fmt/format.h>

#include <failover/base/error.hpp>
#include <failover/base/text.hpp>
#include <failover/history/edn.hpp>
#include <failover/history/lines.hpp>

namespace failover::history {
namespace {

enum class Letter : std::uint8_t { in_token, blank, delimiter };

constexpr std::array<Letter, 256> letters = [] {
    std::array<Letter, 256> table{};
    for (const char letter : std::string_view(" \t\r\n\f,")) {
        table[static_cast<unsigned char>(letter)] = Letter::blank;
    }
    for (const char letter : std::string_view("()[]{}\";\0", 9)) {
        table[static_cast<unsigned char>(letter)] = Letter::delimiter;
    }
    return table;
}();

Letter kind_of(char letter) {
    return letters[static_cast<unsigned char>(letter)];
}

// The JSON spelling of `token` if it is a decimal number, which may have a plus sign and the suffix N or M.
std::string_view as_json_number(std::string_view token) {
    token.remove_prefix(token.starts_with('+') ? 1 : 0);
    token.remove_suffix(token.ends_with('N') || token.ends_with('M') ? 1 : 0);
    std::size_t at = 0;
    const auto take = [&](char one, char other) {
        const bool there = at < token.size() && (token[at] == one || token[at] == other);
        at += there ? 1 : 0;
        return there;
    };
    const auto digits = [&] {
        const std::size_t first = at;
        while (at < token.size() && token[at] >= '0' && token[at] <= '9') {
            ++at;
        }
        return at > first;
    };
    take('-', '-');
    if (!(take('0', '0') || digits()) || (take('.', '.') && !digits())) {
        return {};
    }
    if (take('e', 'E')) {
        take('+', '-');
        if (!digits()) {
            return {};
        }
    }
    return at == token.size() ? token : std::string_view();
}

class EdnTranslator {
public:
    struct EndOfText {};

    EdnTranslator(std::string_view text, std::string& json) : text_(text), json_(json) {}

    std::size_t entry(std::span<const std::string_view> fields) {
        if (peek() == '#' && peek(1) == '_') {
            discard(0);
            return at_;
        }
        if (peek() == '#' && peek(1) != '{') {
            token();
            skip_blanks(0);
        }
        if (peek() != '{') {
            throw InputError("the entry is not a map, such as {:process 0, :type :invoke, :f :read}");
        }
        map(0, fields);
        return at_;
    }

private:
    char peek(std::size_t ahead = 0) const {
        if (at_ + ahead >= text_.size()) {
            throw EndOfText();
        }
        return text_[at_ + ahead];
    }

    char take() {
        const char letter = peek();
        ++at_;
        return letter;
    }

    // The first character always belongs to the token.
    std::string_view token() {
        const std::size_t first = at_++;
        while (kind_of(peek()) == Letter::in_token) {
            ++at_;
        }
        return text_.substr(first, at_ - first);
    }

    void skip_blanks(int depth) {
        while (true) {
            const char letter = peek();
            if (kind_of(letter) == Letter::blank) {
                ++at_;
            } else if (letter == ';') {
                at_ = std::min(text_.size(), text_.find_first_of("\r\n", at_));
            } else if (letter == '#' && peek(1) == '_') {
                discard(depth);
            } else {
                return;
            }
        }
    }

    void discard(int depth) {
        const std::size_t size = json_.size();
        at_ += 2;
        value(depth + 1);
        json_.resize(size);
    }

    // Takes `closer` if it comes next.
    bool closes(char closer, int depth) {
        skip_blanks(depth);
        const bool closed = peek() == closer;
        at_ += closed ? 1 : 0;
        return closed;
    }

    // Each element is followed by a comma, of which `closer` replaces the last.
    void close_with(char closer) {
        if (json_.back() == ',') {
            json_.back() = closer;
        } else {
            json_ += closer;
        }
    }

    void value(int depth) {
        if (depth > max_edn_depth) {
            throw InputError(fmt::format("the entry nests more than {} deep", max_edn_depth));
        }
        skip_blanks(depth);
        switch (const char letter = peek()) {
            case '{':
                return map(depth, {});
            case '[':
                return sequence(']', depth);
            case '(':
                return sequence(')', depth);
            case '"':
                return string();
            case '#':
                return dispatch(depth);
            case ':':
                return quote(token().substr(1));
            case '\\':
                ++at_;
                return quote(token());
            case '\0':
                throw InputError("the entry holds a NUL byte");
            case ')':
            case ']':
            case '}':
                throw InputError(
                    fmt::format("the entry has a '{}' where a value or another bracket belongs", letter));
            default:
                return atom(token());
        }
    }

    void dispatch(int depth) {
        const char second = peek(1);
        if (second == '{') {
            set(depth);
        } else if (second == '"') {
            ++at_;
            string();
        } else if (second == '#' || second == '\'') {
            quote(token());
        } else {
            token();
            value(depth + 1);
        }
    }

    void atom(std::string_view word) {
        if (const std::string_view number = as_json_number(word); !number.empty()) {
            json_ += number;
        } else if (word == "nil") {
            json_ += "null";
        } else if (word == "true" || word == "false") {
            json_ += word;
        } else {
            quote(word);
        }
    }

    void escape(char letter) {
        if (static_cast<unsigned char>(letter) < ' ') {
            json_ += fmt::format("\\u{:04x}", static_cast<int>(letter));
            return;
        }
        if (letter == '"' || letter == '\\') {
            json_ += '\\';
        }
        json_ += letter;
    }

    void quote(std::string_view word) {
        json_ += '"';
        for (const char letter : word) {
            escape(letter);
        }
        json_ += '"';
    }

    // An escape that JSON lacks, as in a regular expression, keeps its backslash.
    void string() {
        json_ += take();
        for (char letter = take(); letter != '"'; letter = take()) {
            if (letter == '\\' && contains(std::string_view("\"\\bfnrtu"), peek())) {
                (json_ += letter) += take();
            } else {
                escape(letter);
            }
        }
        json_ += '"';
    }

    void sequence(char closer, int depth) {
        ++at_;
        json_ += '[';
        while (!closes(closer, depth)) {
            value(depth + 1);
            json_ += ',';
        }
        close_with(']');
    }

    // Sorted, so that equal sets have equal text.
    void set(int depth) {
        at_ += 2;
        const std::size_t start = json_.size();
        Strings elements;
        while (!closes('}', depth)) {
            value(depth + 1);
            elements.push_back(json_.substr(start));
            json_.resize(start);
        }
        std::ranges::sort(elements, [](const std::string& left, const std::string& right) {
            return left.size() != right.size() ? left.size() < right.size() : left < right;
        });
        json_.append("[").append(join(elements, ",")) += ']';
    }

    // With no `fields`, every key is kept.
    void map(int depth, std::span<const std::string_view> fields) {
        ++at_;
        json_ += '{';
        while (!closes('}', depth)) {
            const std::size_t start = json_.size();
            value(depth + 1);
            if (json_[start] != '"') {
                if (!fields.empty()) {
                    throw InputError("a key of the entry is not a keyword; a value or a '}' may be missing");
                }
                quote_key(start);
            }
            const bool kept = fields.empty() || contains(fields, std::string_view(json_).substr(
                                                                     start + 1, json_.size() - start - 2));
            json_ += ':';
            value(depth + 1);
            json_ += ',';
            json_.resize(kept ? json_.size() : start);
        }
        close_with('}');
    }

    // Keys within keys double their backslashes at each level, so the result needs a limit of its own.
    void quote_key(std::size_t start) {
        const std::string key = json_.substr(start);
        json_.resize(start);
        quote(key);
        if (json_.size() > 4 * max_line_bytes) {
            throw InputError(
                fmt::format("as JSON, the entry would take more than {} MiB", 4 * max_line_bytes >> 20));
        }
    }

    std::string_view text_;
    std::size_t at_ = 0;
    std::string& json_;
};

}  // namespace

std::optional<std::size_t> translate_edn_map(std::string_view text, std::span<const std::string_view> fields,
                                             std::string& json) {
    json.clear();
    try {
        return EdnTranslator(text, json).entry(fields);
    } catch (const EdnTranslator::EndOfText&) {
        return std::nullopt;
    }
}

}  // namespace failover::history
