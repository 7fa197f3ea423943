#include <cmath>

#include <machine-failover/faults/network/faults.hpp>
#include <machine-failover/faults/network/queue_fault.hpp>

namespace failover::network {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

// A longer delay is proven by probes that are still held after this time.
constexpr Duration longest_measured_delay = 500ms;

double rounded_ms(Milliseconds time) {
    return std::round(time.count() * 100) / 100;
}

class NetworkDelay final : public QueueFault {
public:
    NetworkDelay() : QueueFault(Hook::hold) {}

private:
    double percent(const Settings& /*params*/) const override { return 100; }

    Treatment treatment(const Settings& params) const override {
        const Clock::duration jitter = params.duration("jitter");
        const Clock::duration shortest = params.duration("delay") - jitter;
        return {.release_time = [=, random = packet_random()](const QueuedPacket& packet) mutable {
            return packet.arrival + shortest + Clock::duration(random.below(2 * jitter.count() + 1));
        }};
    }

    Proof observe(const Settings& params, const ProbePath& path) const override {
        const Duration delay = params.duration("delay");
        const Duration jitter = params.duration("jitter");
        const bool cut_short = delay + jitter > longest_measured_delay;
        const Duration patience = cut_short ? longest_measured_delay : delay + jitter + probe_slack;
        const ProbeResult result = send_probes(path, {.count = 16, .patience = patience});

        Milliseconds fastest = patience;
        Milliseconds total = patience * result.missing;
        for (const Arrival& arrival : result.arrivals) {
            fastest = std::min<Milliseconds>(fastest, arrival.transit);
            total += arrival.transit;
        }
        const Milliseconds mean = total / result.sent;
        // The mean decides when the jitter is so large that a probe may rightly pass at once.
        const bool held =
            fastest >= std::min(delay - jitter, patience) && mean * 4 >= std::min(delay, patience);
        const Json evidence = result.missing > 0
                                  ? Json{{"held_at_least_ms", rounded_ms(fastest)}}
                                  : Json{{"min_ms", rounded_ms(fastest)}, {"mean_ms", rounded_ms(mean)}};
        return probe_proof(result, held && (cut_short || result.missing == 0), evidence,
                           held ? "probes were lost, not delayed" : "probes arrived too early");
    }
};

}  // namespace

FaultPointer make_delay() {
    return std::make_shared<NetworkDelay>();
}

}  // namespace failover::network
