#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/json.hpp>

namespace failover {
namespace {

constexpr int deepest_json = 64;

// The parser's own callback could tell, but with one it takes quadratic time over an array of objects.
bool nests_too_deep(std::string_view text) {
    std::ptrdiff_t depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < text.size() && depth <= deepest_json; ++at) {
        const char letter = text[at];
        if (letter == '\\') {
            ++at;
        } else if (letter == '"') {
            in_string = !in_string;
        } else if (!in_string && (letter == '[' || letter == '{')) {
            ++depth;
        } else if (!in_string && (letter == ']' || letter == '}')) {
            --depth;
        }
    }
    return depth > deepest_json;
}

}  // namespace

std::string to_text(const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text, std::string_view what) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw InputError(fmt::format("{} is in UTF-16; save it as UTF-8", what));
    }
    if (nests_too_deep(text)) {
        throw InputError(fmt::format("{} nests more than {} deep", what, deepest_json));
    }
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        const std::string_view without_code = message.substr(message.find(' ') + 1);
        throw InputError(fmt::format("{} is not valid JSON: {:.200}", what, without_code));
    }
}

}  // namespace failover
