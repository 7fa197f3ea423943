// The exceptions that decide how a command ends. Any other exception means that the harness broke.
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace failover {

// The user's configuration, arguments or files are wrong. The message names the cause.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// A wait was cut short by a stop request.
class Interrupted : public std::runtime_error {
public:
    Interrupted() : std::runtime_error("interrupted") {}
};

// Returns a system call's result, or throws std::system_error with errno if it is negative.
template <typename Result>
Result check_errno(Result result, std::string_view what) {
    if (result < 0) {
        const int error = errno;
        throw std::system_error(error, std::generic_category(), std::string(what));
    }
    return result;
}

}  // namespace failover
