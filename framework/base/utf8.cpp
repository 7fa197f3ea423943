#include <failover/base/json.hpp>
#include <failover/base/utf8.hpp>

namespace failover {

bool is_utf8(std::string_view text) {
    try {
        return !Json(text).dump().empty();
    } catch (const Json::type_error&) {
        return false;
    }
}

}  // namespace failover
