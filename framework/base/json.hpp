// The project's JSON value. Objects keep their keys sorted.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace failover {

using Json = nlohmann::json;

// Use this and not dump(): bytes that are not UTF-8, such as a server's log, are replaced and never throw.
std::string to_text(const Json& value, int indent = -1);

// Throws InputError, naming `what`, if `text` is not JSON or nests more than 64 deep.
Json parse_json(std::string_view text, std::string_view what);

}  // namespace failover
