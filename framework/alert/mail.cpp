#include <fmt/chrono.h>

#include <failover/alert/mail.hpp>
#include <failover/base/base64.hpp>
#include <failover/base/error.hpp>
#include <failover/base/json.hpp>
#include <failover/base/random.hpp>

namespace failover {
namespace {

constexpr std::size_t longest_subject = 200;
constexpr std::size_t longest_mail_line = 998;

std::string clean_utf8(const std::string& text) {
    return printable(Json::parse(to_text(text)).get<std::string>());
}

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 128; });
}

// Removes and returns up to `bytes` from the front of `text`, never half a character.
std::string_view take_characters(std::string_view& text, std::size_t bytes) {
    while (bytes < text.size() && (text[bytes] & 0xC0) == 0x80) {
        --bytes;
    }
    const std::string_view front = text.substr(0, bytes);
    text.remove_prefix(front.size());
    return front;
}

std::string subject_header(const std::string& subject) {
    const std::string line = join(split(clean_utf8(subject), '\n'), " ");
    std::string_view rest = line;
    rest = take_characters(rest, longest_subject);
    // A reader would decode what merely looks like an encoded word.
    if (is_ascii(rest) && rest.find("=?") == std::string::npos) {
        return std::string(rest);
    }
    Strings words;
    while (!rest.empty()) {
        words.push_back("=?UTF-8?B?" + to_base64(take_characters(rest, 39)) + "?=");
    }
    return join(words, "\r\n ");
}

// With the header that says how it is encoded.
std::string encoded_body(const std::string& body) {
    std::string text;
    std::size_t line_start = 0;
    bool plain = true;
    for (const char letter : clean_utf8(body) + '\n') {
        text += letter == '\n' ? "\r\n" : std::string(1, letter);
        line_start = letter == '\n' ? text.size() : line_start;
        plain = plain && text.size() - line_start <= longest_mail_line;
    }
    if (plain && is_ascii(text)) {
        return "Content-Transfer-Encoding: 7bit\r\n\r\n" + text;
    }
    std::string encoded = "Content-Transfer-Encoding: base64\r\n\r\n";
    for (std::size_t at = 0; at < text.size(); at += 57) {
        encoded += to_base64(text.substr(at, 57)) + "\r\n";
    }
    return encoded;
}

}  // namespace

std::string mail_address(std::string_view written) {
    std::string_view address = trim(written);
    if (const std::size_t open = address.find('<'); open != std::string::npos && address.ends_with('>')) {
        address = address.substr(open + 1, address.size() - open - 2);
    }
    const auto fits = [](char letter) {
        return letter > ' ' && letter < 127 && !contains(std::string_view("<>(),;:\\\""), letter);
    };
    if (std::ranges::count(address, '@') != 1 || address.starts_with('@') || address.ends_with('@') ||
        !std::ranges::all_of(address, fits)) {
        throw InputError(fmt::format("'{}' is not an address such as ops@example.org", printable(written)));
    }
    return std::string(address);
}

std::string mail_message(const std::string& from, const Strings& to, const std::string& subject,
                         const std::string& body) {
    return join({fmt::format("Date: {:%a, %d %b %Y %T} +0000", fmt::gmtime(std::time(nullptr))),
                 "From: " + from, "To: " + join(to, ",\r\n "), "Subject: " + subject_header(subject),
                 fmt::format("Message-ID: <{}{}>", random_token(), from.substr(from.find('@'))),
                 "Auto-Submitted: auto-generated", "MIME-Version: 1.0",
                 "Content-Type: text/plain; charset=UTF-8", encoded_body(body)},
                "\r\n");
}

}  // namespace failover
