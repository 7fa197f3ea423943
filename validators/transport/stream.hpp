// A TCP connection, with TLS if the options say so. Belongs to one thread. After a StreamError it is of no
// further use.
#pragma once

#include <failover/transport/handle.hpp>

namespace failover {

class StreamError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Stream {
public:
    Stream(const Endpoint& endpoint, const ClientOptions& options, Instant deadline);

    void send(std::string_view bytes, Instant deadline);
    // At least one byte.
    std::string receive(Instant deadline);

private:
    void await(short readiness, Instant deadline);

    CurlHandle handle_;
    int socket_ = -1;  // the handle owns it
    bool tls_;
};

}  // namespace failover
