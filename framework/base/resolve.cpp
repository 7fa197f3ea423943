#include <array>
#include <memory>

#include <netdb.h>

#include <failover/base/resolve.hpp>

namespace failover {

Strings resolve(const std::string& host) {
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (getaddrinfo(host.c_str(), nullptr, &wanted, &first) != 0) {
        return {};
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(first, freeaddrinfo);
    Strings addresses;
    for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
        std::array<char, NI_MAXHOST> text{};
        getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
        addresses.emplace_back(text.data());
    }
    return addresses;
}

}  // namespace failover
