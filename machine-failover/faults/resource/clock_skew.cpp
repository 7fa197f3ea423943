#include <failover/pressure/pressure.hpp>
#include <failover/resource_faults/faults.hpp>
#include <failover/resource_faults/service_clock.hpp>

namespace failover {
namespace {

// Sets the clock to `own` plus the offsets of the other skews in force.
void set_total_offset(const Injection& injection, const ServiceClock& clock, Duration own) {
    const NamedLock lock = injection.host().lock("clocks");
    for (const LedgerEntry& other : others_like(injection, "ClockSkew")) {
        own += Duration(other.record.at("offset_ms").get<std::int64_t>());
    }
    clock.set_offset(own);
}

bool service_reads(const ServiceClock& clock, Duration timeout) {
    return wait_for(
        [&] {
            const ClockFile content = clock.read();
            return content.served_ms == content.offset_ms;
        },
        timeout, {}, 2ms);
}

class ClockSkew : public Fault {
public:
    std::string obstacle(const Host& host, const HostService* service) const override {
        return ServiceClock(host, *service).obstacle();
    }

    Json plan(const Injection& injection) const override {
        const Duration offset = injection.params().duration("offset");
        return {
            {"offset_ms", (injection.params().text("direction") == "forward" ? offset : -offset).count()}};
    }

    Proof apply(Injection& injection) const override {
        const ServiceClock clock(injection.host(), injection.service());
        set_total_offset(injection, clock, Duration(injection.record().at("offset_ms").get<std::int64_t>()));
        const bool read = service_reads(clock, 2s);
        return proof_if(read, {{"offset_ms", clock.read().offset_ms}, {"read_by_service", read}},
                        "the service did not read the wall clock through the shim within 2 s");
    }

    // The shim consults the file on every call, so an idle service is healed without having looked.
    Proof undo(Injection& injection) const override {
        const ServiceClock clock(injection.host(), injection.service());
        if (!clock.exists()) {
            return proof_if(injection.service().processes().empty(), Json::object(),
                            "the clock file was deleted, so the service keeps its offset until it restarts");
        }
        set_total_offset(injection, clock, 0ms);
        const bool read = service_reads(clock, 200ms);
        const std::int64_t left = clock.read().offset_ms;
        return proof_if(left == 0 || !others_like(injection, "ClockSkew").empty(),
                        {{"offset_ms", left}, {"read_by_service", read}}, "the clock is still shifted");
    }
};

}  // namespace

std::shared_ptr<const Fault> clock_skew() {
    return std::make_shared<ClockSkew>();
}

}  // namespace failover
