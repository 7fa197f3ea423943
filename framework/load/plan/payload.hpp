// How bytes, commands and addresses are written in a <load>. Pure functions that throw InputError.
#pragma once

#include <failover/load/plan/plan.hpp>

namespace failover::load {

// Turns \r, \n, \t, \\ and \xNN into bytes. Any other backslash stays.
std::string unescape(std::string_view text);

// Pairs of hexadecimal digits, with any white space between them.
std::string from_hex(std::string_view text);

// The words of a Redis command, still escaped. Single or double quotes keep white space within a word.
Strings split_command(std::string_view text);

// "host:port" or "[v6]:port". With a `default_port` other than 0, the port may be left out.
Address parse_address(std::string_view text, int default_port);

// Whether a system's Client accepts it as a key or a value.
bool is_client_word(std::string_view text);

bool is_header_name(std::string_view text);

struct Url {
    bool secure = false;
    std::string authority;
    std::string path;  // with its query; begins with '/'
};

// Its messages do not repeat `text`, which may hold a secret.
Url parse_url(std::string_view text);

}  // namespace failover::load
