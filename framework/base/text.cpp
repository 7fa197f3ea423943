#include <cctype>
#include <numeric>

#include <fmt/format.h>

#include <failover/base/error.hpp>
#include <failover/base/text.hpp>

namespace failover {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 0; i < to.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == to[i] ? 0 : 1);
            diagonal = row[i + 1];
            row[i + 1] = std::min({replaced, row[i] + 1, row[i + 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), [](unsigned char c) { return std::tolower(c); });
    return result;
}

Strings split(std::string_view text, char separator) {
    Strings parts;
    while (!text.empty()) {
        const std::size_t end = std::min(text.size(), text.find(separator));
        if (const auto part = trim(text.substr(0, end)); !part.empty()) {
            parts.emplace_back(part);
        }
        text.remove_prefix(std::min(text.size(), end + 1));
    }
    return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
    return fmt::to_string(fmt::join(parts, separator));
}

std::string counted(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
    std::string result(text);
    std::ranges::replace_if(
        result, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\n' && c != '\t'; }, ' ');
    return result;
}

std::string shell_quote(std::string_view text) {
    const auto harmless = [](unsigned char c) {
        return std::isalnum(c) != 0 || contains(std::string_view("_-./=:,@+"), c);
    };
    if (!text.empty() && std::ranges::all_of(text, harmless)) {
        return std::string(text);
    }
    std::string quoted = "'";
    for (const char c : text) {
        quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    }
    return quoted + "'";
}

bool is_plain_name(std::string_view text) {
    const auto allowed = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
    };
    return !text.empty() && text.size() <= 63 && std::isalnum(static_cast<unsigned char>(text[0])) != 0 &&
           std::ranges::all_of(text, allowed);
}

bool resembles(std::string_view name, std::string_view other) {
    return edit_distance(lower(name.substr(0, 100)), lower(other.substr(0, 100))) * 3 <= name.size();
}

std::string unknown_name(std::string_view kind, std::string_view name, const Strings& known) {
    name = name.substr(0, 100);
    const std::string complaint = fmt::format("unknown {} '{}'", kind, name);
    if (known.empty()) {
        return complaint + "; none is expected here";
    }
    const auto distance = [&](const std::string& other) {
        return edit_distance(lower(name), lower(other.substr(0, 100)));
    };
    const std::string& nearest = *std::ranges::min_element(known, {}, distance);
    if (!resembles(name, nearest) && known.size() <= 12) {
        return fmt::format("{}; the nearest is '{}' (known: {})", complaint, nearest, join(known));
    }
    return fmt::format("{}; did you mean '{}'?", complaint, nearest);
}

std::optional<Quantity> parse_quantity(std::string_view text) {
    text = trim(text);
    const std::size_t digits = std::min(text.size(), text.find_first_not_of("0123456789."));
    const auto amount = parse_number<double>(text.substr(0, digits));
    if (!amount) {
        return std::nullopt;
    }
    return Quantity{*amount, lower(trim(text.substr(digits)))};
}

std::int64_t parse_bytes(std::string_view text) {
    const auto quantity = parse_quantity(text);
    double scale = 1;
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        if (quantity && contains(Strings{prefix, prefix + "b", prefix + "ib"}, quantity->unit) &&
            quantity->amount * scale < 0x1p60) {
            return static_cast<std::int64_t>(quantity->amount * scale);
        }
        scale *= 1024;
    }
    throw InputError(fmt::format("'{}' is not a size such as 512, 64k, 16m or 1g", text));
}

}  // namespace failover
