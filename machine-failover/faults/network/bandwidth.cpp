#include <cmath>

#include <machine-failover/faults/network/faults.hpp>
#include <machine-failover/faults/network/queue_fault.hpp>
#include <machine-failover/protocol/network.hpp>

namespace failover::network {
namespace {

// A link of limited speed, with a buffer in front of it as a router has.
class SlowLink {
public:
    explicit SlowLink(double bits_per_second) : bits_per_second_(bits_per_second) {}

    // TCP needs room for several packets to use a very slow link fully.
    Clock::duration buffer() const { return std::max<Clock::duration>(100ms, time_to_send(12'000)); }

    std::optional<Instant> enqueue(const QueuedPacket& packet) {
        // A probe always finds room, so that a full link does not spoil the proof.
        if (free_at_ - packet.arrival > buffer() && !is_probe(packet.bytes)) {
            return std::nullopt;
        }
        free_at_ = std::max(free_at_, packet.arrival) + time_to_send(packet.length);
        return free_at_;
    }

private:
    Clock::duration time_to_send(std::size_t bytes) const {
        const std::chrono::duration<double> seconds(8 * static_cast<double>(bytes) / bits_per_second_);
        return std::chrono::ceil<Clock::duration>(seconds);
    }

    double bits_per_second_;
    Instant free_at_;
};

class NetworkBandwidth final : public QueueFault {
public:
    NetworkBandwidth() : QueueFault(Hook::hold) {}

private:
    double percent(const Settings& /*params*/) const override { return 100; }

    Treatment treatment(const Settings& params) const override {
        const SlowLink link(bit_rate(params));
        return {.sight = Sight::header,
                .release_time = [in = link, out = link](const QueuedPacket& packet) mutable {
                    return (packet.inbound ? in : out).enqueue(packet);
                }};
    }

    // Sends at once what the link carries in 20 ms.
    Proof observe(const Settings& params, const ProbePath& path) const override {
        const double rate = bit_rate(params);
        const auto bytes = static_cast<std::size_t>(rate / 8 / 50);
        const std::size_t count = 4 + bytes / 60'000;
        const Duration patience = std::chrono::ceil<Duration>(SlowLink(rate).buffer()) + probe_slack;
        const ProbeResult result =
            send_probes(path, {.count = count, .filler_size = bytes / count, .patience = patience});
        if (result.arrivals.empty()) {
            return probe_proof(result, false, Json::object(), "probes were lost, not slowed");
        }
        const double seen = 8 * static_cast<double>(result.arrivals.size() * result.probe_size) /
                            std::chrono::duration<double>(result.elapsed).count();
        return probe_proof(result, seen <= rate, {{"bits_per_second", std::llround(seen)}},
                           "probes arrived faster than the limit");
    }
};

}  // namespace

FaultPointer make_bandwidth() {
    return std::make_shared<NetworkBandwidth>();
}

}  // namespace failover::network
