#include <failover/base/addresses.hpp>
#include <failover/base/resolve.hpp>

namespace failover {

Strings resolve(const std::string& host) {
    try {
        const AddressList found = tcp_addresses(host, 0);
        Strings addresses;
        for (const addrinfo* entry = found.get(); entry != nullptr; entry = entry->ai_next) {
            addresses.push_back(numeric_address(entry->ai_addr, entry->ai_addrlen));
        }
        return addresses;
    } catch (const UnresolvedHost&) {
        return {};
    }
}

}  // namespace failover
