#include <arpa/inet.h>
#include <linux/netfilter/nfnetlink.h>

#include <failover/base/error.hpp>
#include <machine-failover/faults/network/netlink.hpp>

namespace failover::network {
namespace {

constexpr std::size_t longest_outgoing_message = 512;
constexpr std::size_t outgoing_capacity = 16384;
constexpr std::size_t incoming_capacity = 65536 + 4096;  // a whole packet and its attributes

}  // namespace

Netlink::Netlink(int protocol)
    : socket_(check_errno(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol), "open a netlink socket")),
      outgoing_(outgoing_capacity),
      incoming_(incoming_capacity) {}

void Netlink::close_message() {
    if (open_message_ != nullptr) {
        outgoing_size_ += std::exchange(open_message_, nullptr)->nlmsg_len;
    }
}

nlmsghdr* Netlink::add(std::uint16_t type, std::uint16_t flags) {
    close_message();
    if (outgoing_size_ + longest_outgoing_message > outgoing_.size()) {
        send();
    }
    open_message_ = mnl_nlmsg_put_header(&outgoing_[outgoing_size_]);
    open_message_->nlmsg_type = type;
    open_message_->nlmsg_flags = NLM_F_REQUEST | flags;
    return open_message_;
}

nlmsghdr* Netlink::add_netfilter(int subsystem, int type, std::uint16_t flags, std::uint8_t family,
                                 std::uint16_t resource) {
    nlmsghdr* const message = add(subsystem << 8 | type, flags);
    *static_cast<nfgenmsg*>(mnl_nlmsg_put_extra_header(message, sizeof(nfgenmsg))) = {
        .nfgen_family = family, .version = NFNETLINK_V0, .res_id = htons(resource)};
    return message;
}

void Netlink::send() {
    close_message();
    if (outgoing_size_ > 0) {
        check_errno(::send(fd(), outgoing_.data(), std::exchange(outgoing_size_, 0), 0), "send to netlink");
    }
}

int Netlink::receive(const Handler& handler, std::size_t limit) {
    int first_error = 0;
    for (; limit > 0; --limit) {
        int left = static_cast<int>(recv(fd(), incoming_.data(), incoming_.size(), MSG_DONTWAIT));
        if (left < 0 && errno == EAGAIN) {
            break;
        }
        check_errno(left, "receive from netlink");
        for (auto* message = reinterpret_cast<const nlmsghdr*>(incoming_.data()); mnl_nlmsg_ok(message, left);
             message = mnl_nlmsg_next(message, &left)) {
            if (message->nlmsg_type != NLMSG_ERROR && message->nlmsg_type != NLMSG_DONE) {
                handler(*message);
            } else if (first_error == 0) {
                first_error = -*static_cast<const int*>(mnl_nlmsg_get_payload(message));
            }
        }
    }
    return first_error;
}

int Netlink::request(const Handler& handler) {
    send();
    return receive(handler);
}

void throw_if_refused(int error, const char* what) {
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), what);
    }
}

std::span<const std::uint8_t> find_attribute(std::span<const std::uint8_t> attributes, std::uint16_t type) {
    const std::uint8_t* const end = attributes.data() + attributes.size();
    for (auto* attribute = reinterpret_cast<const nlattr*>(attributes.data());
         mnl_attr_ok(attribute, static_cast<int>(end - reinterpret_cast<const std::uint8_t*>(attribute)));
         attribute = mnl_attr_next(attribute)) {
        if (mnl_attr_get_type(attribute) == type) {
            return {static_cast<const std::uint8_t*>(mnl_attr_get_payload(attribute)),
                    mnl_attr_get_payload_len(attribute)};
        }
    }
    return {};
}

std::span<const std::uint8_t> find_attribute(const nlmsghdr& message, std::uint16_t type) {
    const std::span payload(static_cast<const std::uint8_t*>(mnl_nlmsg_get_payload(&message)),
                            mnl_nlmsg_get_payload_len(&message));
    return find_attribute(payload.subspan(sizeof(nfgenmsg)), type);
}

std::uint64_t read_big_endian(std::span<const std::uint8_t> bytes) {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : bytes) {
        value = value << 8 | byte;
    }
    return value;
}

void enlarge_receive_buffer(int socket) {
    const int bytes = 8 << 20;
    if (setsockopt(socket, SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof bytes) < 0) {
        check_errno(setsockopt(socket, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof bytes), "size a receive buffer");
    }
}

}  // namespace failover::network
