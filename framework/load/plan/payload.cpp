#include <cctype>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/load/plan/payload.hpp>

namespace failover::load {
namespace {

bool is_space(char character) {
    return std::isspace(static_cast<unsigned char>(character)) != 0;
}

bool is_alphanumeric_or(std::string_view text, std::string_view others) {
    return std::ranges::all_of(text, [&](unsigned char character) {
        return std::isalnum(character) != 0 || contains(others, character);
    });
}

std::optional<char> hex_byte(std::string_view digits) {
    unsigned byte = 0;
    const char* const first = std::to_address(digits.begin());
    if (digits.size() != 2 || std::from_chars(first, first + 2, byte, 16).ptr != first + 2) {
        return std::nullopt;
    }
    return static_cast<char>(byte);
}

}  // namespace

std::string unescape(std::string_view text) {
    constexpr std::string_view letters = "rnt\\";
    constexpr std::string_view meanings = "\r\n\t\\";
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char next = text[at] == '\\' && at + 1 < text.size() ? text[at + 1] : '\0';
        if (const auto letter = letters.find(next); letter != std::string_view::npos) {
            bytes += meanings[letter];
            at += 1;
        } else if (const auto byte = next == 'x' ? hex_byte(text.substr(at + 2, 2)) : std::nullopt) {
            bytes += *byte;
            at += 3;
        } else {
            bytes += text[at];
        }
    }
    return bytes;
}

std::string from_hex(std::string_view text) {
    std::string digits(text);
    std::erase_if(digits, is_space);
    std::string bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        const auto byte = hex_byte(std::string_view(digits).substr(at, 2));
        if (!byte) {
            throw InputError(fmt::format("byte {} of the payload is not two hexadecimal digits", at / 2 + 1));
        }
        bytes += *byte;
    }
    return bytes;
}

Strings split_command(std::string_view text) {
    Strings words;
    while (!text.empty()) {
        if (is_space(text[0])) {
            text.remove_prefix(1);
        } else if (text[0] == '"' || text[0] == '\'') {
            const auto quote = text.find(text[0], 1);
            if (quote == std::string_view::npos) {
                throw InputError("the command has a quote that is never closed");
            }
            words.emplace_back(text.substr(1, quote - 1));
            text.remove_prefix(quote + 1);
        } else {
            words.emplace_back(text.begin(), std::ranges::find_if(text, is_space));
            text.remove_prefix(words.back().size());
        }
    }
    return words;
}

Address parse_address(std::string_view text, int default_port) {
    const bool bracketed = text.starts_with('[');
    const auto host_end = std::min(text.find(bracketed ? ']' : ':'), text.size());
    const std::string host(bracketed ? text.substr(1, host_end - 1) : text.substr(0, host_end));
    const std::string_view rest = text.substr(std::min(text.size(), host_end + (bracketed ? 1 : 0)));
    const int port = rest.starts_with(':') ? parse_number<int>(rest.substr(1)).value_or(0)
                                           : (rest.empty() ? default_port : 0);
    if (host.empty() || !is_alphanumeric_or(host, "-._:%") || port < 1 || port > 65535) {
        throw InputError(fmt::format("'{}' is not host:port, with a port from 1 to 65535", text));
    }
    return {host, port, host};
}

bool is_client_word(std::string_view text) {
    return is_alphanumeric_or(text, ".-_/");
}

bool is_header_name(std::string_view text) {
    return is_alphanumeric_or(text, "!#$%&'*+-.^_`|~");
}

Url parse_url(std::string_view text) {
    const std::string scheme = lower(text.substr(0, text.find("://")));
    if (scheme.size() == text.size() || (scheme != "http" && scheme != "https")) {
        throw InputError("the URL must begin with http:// or https://");
    }
    text.remove_prefix(scheme.size() + 3);
    text = text.substr(0, text.find('#'));
    Url url{scheme == "https", std::string(text.substr(0, text.find_first_of("/?")))};
    if (contains(url.authority, '@')) {
        throw InputError("the URL holds a user name; send an Authorization header instead");
    }
    text.remove_prefix(url.authority.size());
    url.path = text.starts_with('/') ? "" : "/";
    append_encoded(url.path, text, Encoding::word);
    return url;
}

}  // namespace failover::load
