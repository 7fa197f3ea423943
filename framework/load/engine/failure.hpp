// The ways in which a request can fail.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace failover::load {

enum class Failure : std::uint8_t {
    refused,  // or no route
    connect_timeout,
    tls,
    reset,  // the connection broke or closed before the reply was whole
    timeout,
    bad_reply,
    oversized,
    status,  // an HTTP status that is not accepted, or a Redis or client error
    assertion,
    unsent,      // it fell due, but no connection came free in time
    unanswered,  // the run ended first
    local,       // this machine ran out of ports, descriptors or memory
};

// As they appear in results, in the order above.
constexpr std::array failure_names{"refused",   "connect_timeout", "tls",        "reset",
                                   "timeout",   "bad_reply",       "oversized",  "status",
                                   "assertion", "unsent",          "unanswered", "local"};

class RequestFailed : public std::runtime_error {
public:
    RequestFailed(Failure kind, const std::string& detail) : std::runtime_error(detail), kind_(kind) {}

    Failure kind() const { return kind_; }

private:
    Failure kind_;
};

}  // namespace failover::load
