// Blocking TCP sockets, for a worker that has no other stream. Failures throw std::runtime_error.
#pragma once

#include <failover/base/files.hpp>
#include <failover/base/time.hpp>

namespace failover::load {

// The first IP address of `host`, as text.
std::string numeric_address(const std::string& host);

Descriptor listen_at(const std::string& host, int port);
int port_of(const Descriptor& socket);
Descriptor connect_to(const std::string& host, int port, std::chrono::seconds timeout);

}  // namespace failover::load
