// Small pure functions on text.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace failover {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
// Splits at `separator`, trims each part and drops the empty ones.
Strings split(std::string_view text, char separator = ',');
std::string join(const Strings& parts, std::string_view separator = ", ");
// "1 task", "2 tasks".
std::string counted(std::int64_t count, std::string_view noun);
// Replaces control characters other than newline and tab, so that foreign text cannot drive a terminal.
std::string printable(std::string_view text);
// One word for `sh`, whatever it holds.
std::string shell_quote(std::string_view text);

// Letters, digits, '.', '_' and '-', starting with a letter or digit, at most 63 long: safe as a file name
// and as part of a URL.
bool is_plain_name(std::string_view text);

// Whether `other` may be a misspelling of `name`.
bool resembles(std::string_view name, std::string_view other);
// "unknown key 'polcy'; did you mean 'policy'?"
std::string unknown_name(std::string_view kind, std::string_view name, const Strings& known);

// The whole of `text` as a number, or nothing.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
    Number value{};
    const char* const first = std::to_address(text.begin());
    const auto [end, error] = std::from_chars(first, first + text.size(), value);
    return error == std::errc() && end == first + text.size() ? std::optional(value) : std::nullopt;
}

struct Quantity {
    double amount;
    std::string unit;  // in lower case; may be empty
};
// A non-negative decimal followed by a unit, such as "1.5 s".
std::optional<Quantity> parse_quantity(std::string_view text);
// Reads "512", "64k", "16m" or "1g" (powers of 1024; "MB" and "MiB" mean the same). Throws InputError.
std::int64_t parse_bytes(std::string_view text);

template <typename Range, typename Item>
bool contains(const Range& range, const Item& item) {
    return std::find(range.begin(), range.end(), item) != range.end();
}

// The `name` of each item.
template <typename Range>
Strings names_of(const Range& items) {
    Strings names;
    for (const auto& item : items) {
        names.emplace_back(item.name);
    }
    return names;
}

// The item called `name`, or null.
template <typename Range>
auto* find_named(Range& items, std::string_view name) {
    const auto found =
        std::find_if(items.begin(), items.end(), [&](auto& item) { return item.name == name; });
    return found == items.end() ? nullptr : &*found;
}

}  // namespace failover
