// The server's side of TLS, from tls.cert, tls.key and, to demand certificates of clients, tls.ca.
#pragma once

#include <memory>

#include <openssl/ssl.h>

#include <failover/base/settings.hpp>

namespace failover {

using TlsSession = std::unique_ptr<SSL, void (*)(SSL*)>;

class TlsContext {
public:
    // Throws InputError.
    explicit TlsContext(const Settings& settings);

    // The handshake happens on the first read. Thread-safe.
    TlsSession accept(int socket) const;

private:
    std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context_;
};

}  // namespace failover
