// IPv4 and IPv6 addresses as plain values.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace failover::network {

class Address {
public:
    // From 4 or 16 bytes in network order. An IPv4-mapped address becomes IPv4, as it is on the wire.
    explicit Address(std::span<const std::uint8_t> bytes);
    // Numeric addresses only. An IPv6 address may stand in brackets.
    static std::optional<Address> parse(std::string_view text);

    // AF_INET or AF_INET6.
    int family() const;
    std::span<const std::uint8_t> bytes() const { return {bytes_.data(), size_}; }
    // Made from the bytes, so it never repeats what a request wrote.
    std::string text() const;

    bool is_loopback() const;
    bool is_link_local() const;
    // Neither unspecified, multicast nor broadcast.
    bool is_unicast() const;

    auto operator<=>(const Address&) const = default;

private:
    std::size_t size_ = 0;
    std::array<std::uint8_t, 16> bytes_{};
};

// The addresses of the interfaces in the calling thread's network namespace.
std::vector<Address> own_addresses();

}  // namespace failover::network
