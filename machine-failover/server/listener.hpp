// The agent's listening socket.
#pragma once

#include <machine-failover/host/host.hpp>

namespace failover {

// Throws InputError if the address is unusable, or if it would carry plain HTTP off this machine unasked.
Descriptor open_listener(const Host& host, bool encrypted);

struct AcceptedClient {
    Descriptor socket;  // non-blocking; empty if nobody came in time
    std::string address;
};

AcceptedClient accept_client(const Descriptor& listener, Duration timeout);

}  // namespace failover
