// Text with holes that are filled for each request. Plain values and pure functions.
#pragma once

#include <failover/base/text.hpp>

namespace failover::load {

// How a value is written, so that it cannot change the meaning of what surrounds it.
enum class Encoding {
    raw,
    url,     // percent-encoded but for letters, digits and "-._~"
    word,    // spaces, control characters and bytes outside ASCII are percent-encoded
    line,    // control characters are percent-encoded
    json,    // as inside a JSON string
    base64,  // with padding
};

// Literal text, and then perhaps a variable.
struct Piece {
    std::string text;
    int variable = -1;
    Encoding encoding = Encoding::raw;
};

using Template = std::vector<Piece>;

void append_encoded(std::string& out, std::string_view value, Encoding encoding);
void append_rendered(std::string& out, const Template& pieces, const Strings& values);

// Appends one argument of a Redis command, or one reply.
void append_bulk_string(std::string& out, std::string_view value);

}  // namespace failover::load
