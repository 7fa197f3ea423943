#include <cctype>

#include <failover/base/base64.hpp>
#include <failover/load/plan/template.hpp>

namespace failover::load {
namespace {

void append_hex(std::string& out, std::string_view prefix, unsigned char byte) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    out.append(prefix).append({digits[byte >> 4], digits[byte & 15]});
}

bool needs_escape(unsigned char byte, Encoding encoding) {
    switch (encoding) {
        case Encoding::url:
            return std::isalnum(byte) == 0 && !contains(std::string_view("-._~"), byte);
        case Encoding::word:
            return std::isgraph(byte) == 0;
        case Encoding::json:
            return std::iscntrl(byte) != 0 || byte == '"' || byte == '\\';
        default:
            return std::iscntrl(byte) != 0;
    }
}

}  // namespace

void append_encoded(std::string& out, std::string_view value, Encoding encoding) {
    if (encoding == Encoding::raw) {
        out += value;
    } else if (encoding == Encoding::base64) {
        out += to_base64(value);
    } else {
        for (const char byte : value) {
            if (needs_escape(byte, encoding)) {
                append_hex(out, encoding == Encoding::json ? "\\u00" : "%", byte);
            } else {
                out += byte;
            }
        }
    }
}

void append_rendered(std::string& out, const Template& pieces, const Strings& values) {
    for (const Piece& piece : pieces) {
        out += piece.text;
        if (piece.variable >= 0) {
            append_encoded(out, values[piece.variable], piece.encoding);
        }
    }
}

void append_bulk_string(std::string& out, std::string_view value) {
    out.append("$").append(std::to_string(value.size())).append("\r\n").append(value).append("\r\n");
}

}  // namespace failover::load
