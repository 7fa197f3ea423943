#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/json.hpp>

namespace failover {

std::string to_text(const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text, std::string_view what) {
    constexpr int deepest = 64;
    try {
        return Json::parse(text, [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
            if (depth > deepest) {
                throw InputError(fmt::format("{} nests more than {} deep", what, deepest));
            }
            return true;
        });
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("{} is not valid JSON: {:.200}", what, error.what()));
    }
}

}  // namespace failover
