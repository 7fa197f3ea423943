#include <machine-failover/faults/network/faults.hpp>
#include <machine-failover/faults/network/loopback.hpp>
#include <machine-failover/faults/network/queue_fault.hpp>

namespace failover::network {
namespace {

class NetworkDuplicate final : public QueueFault {
public:
    NetworkDuplicate() : QueueFault(Hook::copy) {}

private:
    Treatment treatment(const Settings& /*params*/) const override {
        return {.sight = Sight::whole,
                .release_time = [loopback = std::make_shared<Loopback>()](QueuedPacket& packet) {
                    untag_probe(packet.bytes);
                    loopback->deliver(packet.bytes);
                    return packet.arrival;
                }};
    }

    Proof observe(const Settings& params, const ProbePath& path) const override {
        const ProbeBurst burst{.patience = probe_slack, .needs_originals = true};
        return observe_share(path, percent(params), burst, "duplicated", [](const ProbeResult& result) {
            return result.arrivals.size() - (result.sent - result.missing);
        });
    }
};

}  // namespace

FaultPointer make_duplicate() {
    return std::make_shared<NetworkDuplicate>();
}

}  // namespace failover::network
