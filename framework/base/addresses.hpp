// Socket addresses, for code that makes its own TCP sockets. Thread-safe.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include <netdb.h>

#include <failover/base/text.hpp>

namespace failover {

class UnresolvedHost : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Owns a chain of addresses, linked by `ai_next`.
using AddressList = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

// At least one address. Throws UnresolvedHost.
AddressList tcp_addresses(const std::string& host, int port);

// Every IPv4 and IPv6 address that `host` stands for, as text; none if it cannot be resolved.
Strings resolve(const std::string& host);

// The IP address alone, as text.
std::string numeric_address(const sockaddr* address, socklen_t length);

}  // namespace failover
