#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/utf8.hpp>
#include <failover/load/plan/csv.hpp>

namespace failover::load {
namespace {

// As many as a spreadsheet has.
constexpr std::size_t most_csv_columns = 16384;

// Takes one field, and leaves `text` at whichever of `ends` follows it.
std::string take_field(std::string_view& text, std::string_view ends, std::size_t row) {
    const auto take_plain = [&] {
        const std::string_view plain = text.substr(0, text.find_first_of(ends));
        text.remove_prefix(plain.size());
        return std::string(trim(plain));
    };
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    if (!text.starts_with('"')) {
        return take_plain();
    }
    std::string field;
    while (text.starts_with('"')) {
        const auto quote = text.find('"', 1);
        if (quote == std::string_view::npos) {
            throw InputError(fmt::format("row {} has a quote that is never closed", row));
        }
        field += text.substr(1, quote);
        text.remove_prefix(quote + 1);
    }
    field.pop_back();
    if (!take_plain().empty()) {
        throw InputError(fmt::format("row {} has text after a closing quote", row));
    }
    return field;
}

}  // namespace

std::vector<Strings> parse_csv(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) {
        text.remove_prefix(3);
    }
    if (contains(text, '\0')) {
        throw InputError("it holds NUL bytes, as UTF-16 does; save it as UTF-8");
    }
    if (!is_utf8(text)) {
        throw InputError("it is in an encoding such as Windows-1252; save it as UTF-8");
    }
    // Excel's hint names the separator, which the header shows anyway.
    if (text.starts_with("sep=")) {
        text.remove_prefix(std::min(text.size(), text.find_first_of("\r\n")));
    }
    const std::string_view header = trim(text).substr(0, trim(text).find_first_of("\r\n"));
    const std::size_t past_quotes = header.starts_with('"') ? header.find('"', 1) : 0;
    const auto first_separator = header.find_first_of(",;\t", past_quotes);
    const char separator = first_separator == std::string_view::npos ? ',' : header[first_separator];
    const std::string ends{separator, '\r', '\n'};

    std::vector<Strings> rows;
    while (!text.empty()) {
        Strings row{take_field(text, ends, rows.size() + 1)};
        while (text.starts_with(separator)) {
            if (row.size() == most_csv_columns) {
                throw InputError(fmt::format("row {} has more fields than the limit of {}", rows.size() + 1,
                                             most_csv_columns));
            }
            text.remove_prefix(1);
            row.push_back(take_field(text, ends, rows.size() + 1));
        }
        text.remove_prefix(text.empty() ? 0 : 1);
        if (std::ranges::all_of(row, &std::string::empty)) {
            continue;
        }
        if (!rows.empty() && row.size() != rows.front().size()) {
            throw InputError(fmt::format("row {} has {} where the first has {}", rows.size() + 1,
                                         counted(std::ssize(row), "field"), rows.front().size()));
        }
        rows.push_back(std::move(row));
    }
    return rows;
}

std::string csv_text(std::string_view text) {
    const bool formula = text.find_first_of("=+-@\t\r") == 0;
    if (!formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos) {
        return std::string(text);
    }
    std::string field = formula ? "\"'" : "\"";
    for (const char character : text) {
        field.append(character == '"' ? 2 : 1, character);
    }
    return field + '"';
}

}  // namespace failover::load
