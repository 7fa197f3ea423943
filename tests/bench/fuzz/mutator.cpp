// Most changes to single bytes only break a line's syntax, and never reach what reads its meaning. So half of
// the changes are to whole values and whole lines.
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace {

using Dice = std::minstd_rand;

constexpr std::array odd_values{"0",
                                "-1",
                                "1.0",
                                "-0.0",
                                "0.5",
                                "1e30",
                                "1e18",
                                "2147483648",
                                "4294967297",
                                "9007199254740993",
                                "9223372036854775807",
                                "-9223372036854775808",
                                "18446744073709551615",
                                "null",
                                "true",
                                "[]",
                                "[1]",
                                "[1.0]",
                                "{}",
                                R"("")",
                                R"("1")",
                                R"("\u0000")"};

std::vector<std::string_view> parts_of(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view part = text.substr(at, text.find_first_of(separators, at) - at);
        if (!part.empty()) {
            parts.push_back(part);
        }
        at += part.size() + 1;
    }
    return parts;
}

std::string with_value_changed(std::string_view text, Dice& dice) {
    std::vector<std::string_view> values = parts_of(text, "{}[], \r\n");
    for (std::string_view& value : values) {
        value.remove_prefix(value.find(':') + 1);
    }
    if (values.empty()) {
        return std::string(text);
    }
    const std::string_view old = values[dice() % values.size()];
    const std::string_view value =
        dice() % 2 == 0 ? odd_values[dice() % odd_values.size()] : values[dice() % values.size()];
    return std::string(text).replace(old.data() - text.data(), old.size(), value);
}

// One line is moved, repeated or dropped.
std::string with_line_changed(std::string_view text, Dice& dice) {
    std::vector<std::string_view> lines = parts_of(text, "\n");
    const auto any_line = [&] { return lines.begin() + static_cast<std::ptrdiff_t>(dice() % lines.size()); };
    if (lines.size() < 2) {
        return std::string(text);
    }
    const auto chosen = any_line();
    const std::string_view line = *chosen;
    if (dice() % 3 > 0) {
        lines.erase(chosen);
    }
    if (dice() % 4 > 0) {
        lines.insert(any_line(), line);
    }
    std::string changed;
    for (const std::string_view kept : lines) {
        changed.append(kept) += '\n';
    }
    return changed;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these are libFuzzer's names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t room,
                                               unsigned seed) {
    Dice dice(seed);
    if (dice() % 2 == 0) {
        return LLVMFuzzerMutate(bytes, size, room);
    }
    char* const text = reinterpret_cast<char*>(bytes);
    return (dice() % 3 > 0 ? with_value_changed : with_line_changed)({text, size}, dice).copy(text, room);
}
// NOLINTEND(readability-identifier-naming)
