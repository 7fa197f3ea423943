#include <sys/socket.h>

#include <failover/base/addresses.hpp>
#include <failover/base/files.hpp>
#include <failover/hosts/port_probe.hpp>

namespace failover {

bool accepts_connections(const std::string& host, int port) {
    try {
        const AddressList found = tcp_addresses(host, port);
        for (const addrinfo* entry = found.get(); entry != nullptr; entry = entry->ai_next) {
            const Descriptor probe(socket(entry->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
            const timeval patience{.tv_sec = 1};
            setsockopt(probe.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
            if (connect(probe.get(), entry->ai_addr, entry->ai_addrlen) == 0) {
                return true;
            }
        }
        return false;
    } catch (const UnresolvedHost&) {
        return false;
    }
}

}  // namespace failover
