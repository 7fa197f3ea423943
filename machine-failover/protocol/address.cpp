#include <algorithm>
#include <memory>

#include <arpa/inet.h>
#include <ifaddrs.h>

#include <failover/base/error.hpp>
#include <machine-failover/protocol/address.hpp>

namespace failover::network {
namespace {

constexpr std::array<std::uint8_t, 12> ipv4_mapped_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

template <typename Raw>
Address address_from(const Raw& raw) {
    return Address({reinterpret_cast<const std::uint8_t*>(&raw), sizeof raw});
}

}  // namespace

Address::Address(std::span<const std::uint8_t> bytes) {
    if (bytes.size() == bytes_.size() && std::ranges::equal(bytes.first(12), ipv4_mapped_prefix)) {
        bytes = bytes.last(4);
    }
    size_ = bytes.size();
    std::ranges::copy(bytes, bytes_.begin());
}

std::optional<Address> Address::parse(std::string_view text) {
    const bool bracketed = text.starts_with('[') && text.ends_with(']');
    const std::string bare(bracketed ? text.substr(1, text.size() - 2) : text);
    if (in_addr raw{}; inet_pton(AF_INET, bare.c_str(), &raw) == 1) {
        return address_from(raw);
    }
    if (in6_addr raw{}; inet_pton(AF_INET6, bare.c_str(), &raw) == 1) {
        return address_from(raw);
    }
    return std::nullopt;
}

int Address::family() const {
    return size_ == sizeof(in_addr) ? AF_INET : AF_INET6;
}

std::string Address::text() const {
    std::array<char, INET6_ADDRSTRLEN> buffer{};
    return inet_ntop(family(), bytes_.data(), buffer.data(), buffer.size());
}

bool Address::is_loopback() const {
    return family() == AF_INET ? bytes_[0] == IN_LOOPBACKNET : *this == address_from(in6addr_loopback);
}

bool Address::is_link_local() const {
    return family() == AF_INET ? bytes_[0] == 169 && bytes_[1] == 254
                               : bytes_[0] == 0xfe && (bytes_[1] & 0xc0) == 0x80;
}

bool Address::is_unicast() const {
    return family() == AF_INET ? bytes_[0] != 0 && (bytes_[0] & 0xf0) != 0xe0 && bytes_[0] != 0xff
                               : bytes_[0] != 0xff && *this != address_from(in6addr_any);
}

std::vector<Address> own_addresses() {
    ifaddrs* first = nullptr;
    check_errno(getifaddrs(&first), "list the interfaces");
    const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
    std::vector<Address> addresses;
    for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
        const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_UNSPEC;
        if (family == AF_INET) {
            addresses.push_back(address_from(reinterpret_cast<sockaddr_in*>(entry->ifa_addr)->sin_addr));
        } else if (family == AF_INET6) {
            addresses.push_back(address_from(reinterpret_cast<sockaddr_in6*>(entry->ifa_addr)->sin6_addr));
        }
    }
    return addresses;
}

}  // namespace failover::network
