// Holds packets in user space through NFQUEUE, which stands in for netem. An object stays in the network
// namespace of the thread that made it, and belongs to one thread.
#pragma once

#include <queue>

#include <failover/base/time.hpp>
#include <machine-failover/faults/network/netlink.hpp>
#include <machine-failover/faults/network/packet.hpp>

namespace failover::network {

// How much of each packet a treatment sees. Seeing less is faster.
enum class Sight {
    nothing,  // and a large segment that the network card merged counts as one packet
    header,
    whole,  // with its checksums complete
};

struct QueuedPacket {
    Instant arrival;
    bool inbound = true;
    std::size_t length = 0;
    Packet bytes;
};

struct Treatment {
    Sight sight = Sight::nothing;
    // When the packet goes on, or nothing to drop it.
    std::function<std::optional<Instant>(QueuedPacket&)> release_time;
};

class PacketQueue {
public:
    // Takes a queue number that is free. Throws std::system_error.
    explicit PacketQueue(Treatment treatment);

    std::uint16_t number() const { return number_; }
    // Treats packets until `stop` is requested.
    void serve(const std::stop_token& stop);
    // Lets every packet that is held or waiting go on now.
    void release_all();

private:
    using Held = std::pair<Instant, std::uint32_t>;  // release time, packet id

    int bind(std::uint16_t number);
    void admit(const nlmsghdr& message);
    void release_until(Instant moment);
    void add_verdict(std::uint32_t id, int verdict);

    Treatment treatment_;
    Netlink netlink_{NETLINK_NETFILTER};
    std::uint16_t number_ = 0;
    std::priority_queue<Held, std::vector<Held>, std::greater<>> held_;
};

}  // namespace failover::network
