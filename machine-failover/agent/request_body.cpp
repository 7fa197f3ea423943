#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <machine-failover/agent/request_body.hpp>

namespace failover {
namespace {

std::string scalar_text(const std::string& name, const Json& value) {
    if (value.is_structured() || value.is_null()) {
        throw InputError(fmt::format("{}: expected a string, a number, a boolean or an array of them", name));
    }
    return value.is_string() ? value.get<std::string>() : to_text(value);
}

}  // namespace

RequestBody::RequestBody(std::string_view text, const Strings& known)
    : fields_(trim(text).empty() ? Json::object() : parse_json(text, "the request's body")) {
    if (!fields_.is_object()) {
        throw InputError("the request's body must be a JSON object");
    }
    for (const auto& [name, value] : fields_.items()) {
        if (!contains(known, name)) {
            throw InputError(unknown_name("field", name, known));
        }
    }
}

std::string RequestBody::text(const std::string& field) const {
    const Json value = fields_.value(field, Json(""));
    if (!value.is_string() || value.get<std::string>().size() > 255) {
        throw InputError(field + " must be a string of at most 255 bytes");
    }
    return value;
}

Duration RequestBody::lease(Duration longest) const {
    const Json value = fields_.value("lease_ms", Json());
    if (!value.is_number() || value.get<double>() < 1 ||
        value.get<double>() > static_cast<double>(longest.count())) {
        throw InputError(fmt::format("lease_ms must be a number from 1 to {} (lease.max)", longest.count()));
    }
    return Duration(value.get<std::int64_t>());
}

FaultParameters RequestBody::params() const {
    const Json given = fields_.value("params", Json::object());
    if (!given.is_object()) {
        throw InputError("params must be a JSON object");
    }
    FaultParameters params;
    for (const auto& [name, value] : given.items()) {
        Strings items;
        for (const Json& item : value.is_array() ? value : Json::array({value})) {
            items.push_back(scalar_text(name, item));
        }
        params[name] = join(items, ",");
    }
    return params;
}

}  // namespace failover
