#include <netinet/in.h>
#include <netinet/ip6.h>
#include <poll.h>
// The kernel's headers must follow glibc's.
#include <linux/netfilter.h>
#include <linux/netfilter/nfnetlink_queue.h>

#include <failover/base/error.hpp>
#include <machine-failover/faults/network/queue.hpp>

namespace failover::network {
namespace {

constexpr std::uint32_t most_held_packets = 65536;  // the kernel drops those beyond
constexpr std::size_t packets_per_turn = 64;        // so that a flood cannot put off the releases

timespec time_until(Instant moment) {
    const std::chrono::nanoseconds left = std::max(moment - Clock::now(), Clock::duration::zero());
    return {.tv_sec = left / 1s, .tv_nsec = (left % 1s).count()};
}

}  // namespace

PacketQueue::PacketQueue(Treatment treatment) : treatment_(std::move(treatment)) {
    enlarge_receive_buffer(netlink_.fd());
    const int on = 1;
    check_errno(setsockopt(netlink_.fd(), SOL_NETLINK, NETLINK_NO_ENOBUFS, &on, sizeof on), "set up a queue");
    // High numbers at random keep clear of a firewall's own queues, which count from 0.
    std::random_device device;
    int error = EBUSY;
    for (int attempt = 0; attempt < 16 && error != 0; ++attempt) {
        number_ = 0x8000 | (device() & 0x7fff);
        error = bind(number_);
    }
    throw_if_refused(error, "bind a packet queue (CONFIG_NETFILTER_NETLINK_QUEUE)");
}

int PacketQueue::bind(std::uint16_t number) {
    const bool blind = treatment_.sight == Sight::nothing;
    const nfqnl_msg_config_cmd command{.command = NFQNL_CFG_CMD_BIND};
    const nfqnl_msg_config_params copy{
        .copy_range = htonl(treatment_.sight == Sight::whole ? 0xffff : sizeof(ip6_hdr)),
        .copy_mode = static_cast<std::uint8_t>(blind ? NFQNL_COPY_META : NFQNL_COPY_PACKET)};
    nlmsghdr* const request =
        netlink_.add_netfilter(NFNL_SUBSYS_QUEUE, NFQNL_MSG_CONFIG, 0, AF_UNSPEC, number);
    mnl_attr_put(request, NFQA_CFG_CMD, sizeof command, &command);
    mnl_attr_put(request, NFQA_CFG_PARAMS, sizeof copy, &copy);
    mnl_attr_put_u32(request, NFQA_CFG_QUEUE_MAXLEN, htonl(most_held_packets));
    mnl_attr_put_u32(request, NFQA_CFG_MASK, htonl(NFQA_CFG_F_GSO));
    mnl_attr_put_u32(request, NFQA_CFG_FLAGS, htonl(blind ? NFQA_CFG_F_GSO : 0));
    return netlink_.request();
}

void PacketQueue::serve(const std::stop_token& stop) {
    Pipe wake = make_pipe();
    const std::stop_callback on_stop(stop, [&] { wake.write.close(); });
    std::array<pollfd, 2> watched{
        {{.fd = netlink_.fd(), .events = POLLIN}, {.fd = wake.read.get(), .events = POLLIN}}};
    while (!stop.stop_requested()) {
        const timespec timeout = time_until(held_.empty() ? Clock::now() + 1h : held_.top().first);
        ppoll(watched.data(), watched.size(), &timeout, nullptr);
        // The only errors are verdicts on packets that the kernel has dropped since.
        netlink_.receive([&](const nlmsghdr& message) { admit(message); }, packets_per_turn);
        release_until(Clock::now());
    }
}

void PacketQueue::release_all() {
    treatment_.release_time = [](const QueuedPacket& packet) { return packet.arrival + 1h; };
    netlink_.receive([&](const nlmsghdr& message) { admit(message); }, most_held_packets);
    release_until(Instant::max());
}

void PacketQueue::admit(const nlmsghdr& message) {
    const auto header = find_attribute(message, NFQA_PACKET_HDR);
    const auto bytes = find_attribute(message, NFQA_PAYLOAD);
    const auto id = static_cast<std::uint32_t>(read_big_endian(header.first(sizeof(std::uint32_t))));
    QueuedPacket packet{
        .arrival = Clock::now(),
        .inbound = header[offsetof(nfqnl_msg_packet_hdr, hook)] == NF_INET_LOCAL_IN,
        .length = std::max<std::size_t>(bytes.size(), read_big_endian(find_attribute(message, NFQA_CAP_LEN))),
        .bytes = {bytes.begin(), bytes.end()}};
    if (const auto release = treatment_.release_time(packet)) {
        held_.emplace(*release, id);
    } else {
        add_verdict(id, NF_DROP);
    }
}

void PacketQueue::release_until(Instant moment) {
    for (; !held_.empty() && held_.top().first <= moment; held_.pop()) {
        add_verdict(held_.top().second, NF_ACCEPT);
    }
    netlink_.send();
}

void PacketQueue::add_verdict(std::uint32_t id, int verdict) {
    const nfqnl_msg_verdict_hdr header{.verdict = htonl(verdict), .id = htonl(id)};
    mnl_attr_put(netlink_.add_netfilter(NFNL_SUBSYS_QUEUE, NFQNL_MSG_VERDICT, 0, AF_UNSPEC, number_),
                 NFQA_VERDICT_HDR, sizeof header, &header);
}

}  // namespace failover::network
