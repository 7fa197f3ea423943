#include <machine-failover/faults/network/faults.hpp>
#include <machine-failover/faults/network/loopback.hpp>
#include <machine-failover/faults/network/queue_fault.hpp>

namespace failover::network {
namespace {

class NetworkCorrupt final : public QueueFault {
public:
    NetworkCorrupt() : QueueFault(Hook::copy) {}

private:
    // A damaged copy replaces the packet, since only the machine's own root may alter one in a verdict.
    Treatment treatment(const Settings& params) const override {
        return {.sight = Sight::whole,
                .release_time = [repair = params.text("checksum") == "valid", random = packet_random(),
                                 loopback = std::make_shared<Loopback>()](QueuedPacket& packet) mutable {
                    untag_probe(packet.bytes);
                    const bool replaced =
                        flip_payload_bit(packet.bytes, repair, random) && loopback->deliver(packet.bytes);
                    return replaced ? std::nullopt : std::optional(packet.arrival);
                }};
    }

    Proof observe(const Settings& params, const ProbePath& path) const override {
        return observe_share(path, percent(params), {.patience = probe_slack}, "corrupted",
                             [](const ProbeResult& result) {
                                 return std::ranges::count_if(result.arrivals, &Arrival::altered);
                             });
    }
};

}  // namespace

FaultPointer make_corrupt() {
    return std::make_shared<NetworkCorrupt>();
}

}  // namespace failover::network
