#include <machine-failover/faults/network/faults.hpp>
#include <machine-failover/faults/network/queue_fault.hpp>

namespace failover::network {
namespace {

class NetworkReorder final : public QueueFault {
public:
    NetworkReorder() : QueueFault(Hook::hold) {}

private:
    Treatment treatment(const Settings& params) const override {
        return {.release_time = [delay = params.duration("delay")](const QueuedPacket& packet) {
            return packet.arrival + delay;
        }};
    }

    Proof observe(const Settings& params, const ProbePath& path) const override {
        const auto overtaken = [](const ProbeResult& result) {
            std::size_t count = 0;
            std::size_t latest = 0;
            for (const Arrival& arrival : result.arrivals) {
                count += arrival.sequence < latest || arrival.after_control ? 1 : 0;
                latest = std::max(latest, arrival.sequence);
            }
            return count;
        };
        return observe_share(path, percent(params), {.patience = params.duration("delay") + probe_slack},
                             "overtaken", overtaken);
    }
};

}  // namespace

FaultPointer make_reorder() {
    return std::make_shared<NetworkReorder>();
}

}  // namespace failover::network
