#include <array>

#include <fmt/core.h>

#include <failover/base/addresses.hpp>

namespace failover {

AddressList tcp_addresses(const std::string& host, int port) {
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &first)) {
        throw UnresolvedHost(fmt::format("cannot resolve {}: {}", host, gai_strerror(error)));
    }
    return {first, freeaddrinfo};
}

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

std::string numeric_address(const sockaddr* address, socklen_t length) {
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(address, length, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    return text.data();
}

}  // namespace failover
