#include <cstring>
#include <random>

#include <linux/filter.h>
#include <netinet/ip.h>
#include <poll.h>

#include <failover/base/error.hpp>
#include <machine-failover/faults/network/loopback.hpp>
#include <machine-failover/faults/network/netlink.hpp>
#include <machine-failover/faults/network/probe.hpp>

namespace failover::network {
namespace {

constexpr Duration control_patience = 500ms;

class ProbeRun {
public:
    ProbeRun(const ProbePath& path, const ProbeBurst& burst)
        : path_(path),
          burst_(burst),
          receiver_(open_raw_socket(path.peer.family(), probe_protocol)),
          // A raw IPv6 socket leaves out the IP header.
          header_offset_(path.peer.family() == AF_INET ? sizeof(iphdr) : 0),
          buffer_(header_offset_ + sizeof(ProbeHeader) + burst.filler_size),
          seen_(burst.count),
          result_{.sent = burst.count, .missing = burst.count} {
        enlarge_receive_buffer(receiver_.get());
        ignore_other_runs();
    }

    ProbeResult measure() {
        while (sent_at_.size() < burst_.count) {
            send(path_.tag);
            collect();
        }
        if (send(0)) {
            collect_until([&] { return result_.control_arrived; }, control_patience);
            collect_until([&] { return result_.missing == 0; }, burst_.patience);
        }
        return result_;
    }

private:
    // Filtered in the kernel, so that another fault's burst cannot fill this socket.
    void ignore_other_runs() {
        const auto run_offset = static_cast<std::uint32_t>(header_offset_ + offsetof(ProbeHeader, run));
        std::array<sock_filter, 4> code{
            {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, run_offset), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, run_, 0, 1),
             BPF_STMT(BPF_RET | BPF_K, UINT32_MAX), BPF_STMT(BPF_RET | BPF_K, 0)}};
        const sock_fprog program{.len = code.size(), .filter = code.data()};
        check_errno(setsockopt(receiver_.get(), SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program),
                    "filter probes");
    }

    bool send(std::uint32_t tag) {
        const ProbeHeader header{.source_port = htons(path_.port),
                                 .destination_port = htons(path_.port),
                                 .tag = htonl(tag),
                                 .run = htonl(run_),
                                 .sequence = htonl(sent_at_.size())};
        const Packet probe = make_probe(path_.peer, header, burst_.filler_size);
        result_.probe_size = probe.size();
        sent_at_.push_back(Clock::now());
        // Probes that a fault holds on their way out fill the socket's buffer, so the control needs its own.
        return tag == 0 ? Loopback().deliver(probe) : loopback_.deliver(probe);
    }

    void collect() {
        while (recv(receiver_.get(), buffer_.data(), buffer_.size(), MSG_DONTWAIT) > 0) {
            ProbeHeader header{};
            std::memcpy(&header, &buffer_[header_offset_], sizeof header);
            if (ntohl(header.run) == run_ && ntohl(header.sequence) < sent_at_.size()) {
                note_arrival(ntohl(header.sequence), header.tag != 0);
            }
        }
    }

    void note_arrival(std::size_t sequence, bool original) {
        if (sequence == burst_.count) {
            result_.control_arrived = true;
            return;
        }
        const Instant now = Clock::now();
        const bool altered = std::ranges::any_of(std::span(buffer_).last(burst_.filler_size),
                                                 [](std::uint8_t byte) { return byte != probe_filler; });
        result_.arrivals.push_back({sequence, now - sent_at_[sequence], altered, result_.control_arrived});
        result_.elapsed = now - sent_at_.front();
        if (!seen_[sequence] && (original || !burst_.needs_originals)) {
            seen_[sequence] = true;
            --result_.missing;
        }
    }

    void collect_until(const std::function<bool()>& done, Duration patience) {
        const Instant deadline = Clock::now() + patience;
        for (collect(); !done() && Clock::now() < deadline; collect()) {
            pollfd watched{.fd = receiver_.get(), .events = POLLIN};
            poll(&watched, 1, 10);
        }
    }

    const ProbePath& path_;
    const ProbeBurst& burst_;
    const std::uint32_t run_ = std::random_device()();
    Loopback loopback_;
    Descriptor receiver_;
    std::size_t header_offset_;
    Packet buffer_;
    std::vector<Instant> sent_at_;
    std::vector<bool> seen_;
    ProbeResult result_;
};

}  // namespace

ProbeResult send_probes(const ProbePath& path, const ProbeBurst& burst) {
    return ProbeRun(path, burst).measure();
}

}  // namespace failover::network
