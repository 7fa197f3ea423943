// What a known_hosts file says about one host. A host that it does not vouch for is never accepted.
#pragma once

#include <libssh2.h>

#include <machine-failover/protocol/gateway.hpp>

namespace failover {

class KnownHosts {
public:
    // `session` must outlive this object. Throws InputError if the file cannot be read.
    KnownHosts(LIBSSH2_SESSION* session, fs::path file, SshAddress address);

    // The host key algorithms to offer, best first: only those of the listed keys, since a host has several.
    // Throws std::runtime_error if the host is not listed.
    std::string algorithms() const;
    // After the handshake. Throws std::runtime_error unless the host showed a listed key.
    void verify() const;

private:
    int check(const std::string& host, std::string_view key, int key_type) const;

    LIBSSH2_SESSION* session_;
    fs::path file_;
    SshAddress address_;
    std::unique_ptr<LIBSSH2_KNOWNHOSTS, void (*)(LIBSSH2_KNOWNHOSTS*)> entries_;
};

}  // namespace failover
