// A netlink socket, on top of libmnl. It stays in the network namespace of the thread that made it, and
// belongs to one thread.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <libmnl/libmnl.h>

#include <failover/base/files.hpp>

namespace failover::network {

class Netlink {
public:
    using Handler = std::function<void(const nlmsghdr&)>;

    // Throws std::system_error if the kernel lacks `protocol`.
    explicit Netlink(int protocol);

    int fd() const { return socket_.get(); }

    // Begins a message of at most 512 bytes. It may be added to until the next call on this object.
    nlmsghdr* add(std::uint16_t type, std::uint16_t flags);
    // The same with netfilter's header. `resource` is a queue's number or a batch's subsystem.
    nlmsghdr* add_netfilter(int subsystem, int type, std::uint16_t flags, std::uint8_t family,
                            std::uint16_t resource = 0);

    // Sends the messages added so far.
    void send();
    // Gives `handler` the messages that have arrived, up to `limit` datagrams, without waiting. Returns the
    // first errno that the kernel reported among them, or 0.
    int receive(const Handler& handler, std::size_t limit = SIZE_MAX);
    // send(), then receive(): the kernel answers a request before send() returns.
    int request(const Handler& handler = [](const nlmsghdr&) {});

private:
    void close_message();

    Descriptor socket_;
    std::vector<char> outgoing_;
    std::size_t outgoing_size_ = 0;
    nlmsghdr* open_message_ = nullptr;
    std::vector<char> incoming_;
};

// Throws std::system_error unless `error`, from receive() or request(), is 0.
void throw_if_refused(int error, const char* what);

// The bytes of the attribute `type` among `attributes`, or none.
std::span<const std::uint8_t> find_attribute(std::span<const std::uint8_t> attributes, std::uint16_t type);
// The same among the attributes of a netfilter message.
std::span<const std::uint8_t> find_attribute(const nlmsghdr& message, std::uint16_t type);

// A number of up to 8 bytes in network order.
std::uint64_t read_big_endian(std::span<const std::uint8_t> bytes);

// Asks for a receive buffer of several megabytes. Without privilege the kernel grants net.core.rmem_max.
void enlarge_receive_buffer(int socket);

}  // namespace failover::network
