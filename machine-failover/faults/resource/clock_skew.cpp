#include <machine-failover/faults/pressure/pressure.hpp>
#include <machine-failover/faults/resource/faults.hpp>
#include <machine-failover/faults/resource/service_clock.hpp>
#include <machine-failover/host/overlap.hpp>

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

bool was_read(const ServiceClock& clock) {
    const ClockFile content = clock.read();
    return content.served_ms == content.offset_ms;
}

// The other faults that may keep the service from reading its clock for now.
Strings faults_that_halt(const Injection& injection) {
    Strings ids = faults_that_may_end(injection.host(), injection.service(), injection.id());
    for (const char* type : {"PauseProcess", "CpuThrottle", "DiskSlow"}) {
        for (const LedgerEntry& other : others_like(injection, type)) {
            ids.push_back(other.id);
        }
    }
    return ids;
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
        const Instant began = Clock::now();
        Strings halted_by;
        const auto is_settled = [&] {
            if (Strings others = faults_that_halt(injection); !others.empty()) {
                halted_by = std::move(others);
            }
            return was_read(clock) || (!halted_by.empty() && since(began) > 200ms);
        };
        const bool settled = wait_for(is_settled, 2s, {}, 5ms);
        const bool read = was_read(clock);
        Json evidence{
            {"offset_ms", clock.read().offset_ms}, {"read_by_service", read}, {"contact", read ? 1 : 0}};
        // The offset stays in the file, so the heal tells whether the service got to read it.
        if (!read && settled) {
            evidence["halted_by"] = halted_by;
        }
        return proof_if(settled, evidence,
                        "the service did not read the wall clock through the shim within 2 s");
    }

    // The shim consults the file on every call, so an idle service is healed without having looked.
    Proof undo(Injection& injection) const override {
        const ServiceClock clock(injection.host(), injection.service());
        if (!clock.exists()) {
            return proof_if(injection.service().processes().empty(), Json::object(),
                            "the clock file was deleted, so the service keeps its offset until it restarts");
        }
        const bool met =
            was_read(clock) || injection.entry().applied.evidence.value("read_by_service", false);
        set_total_offset(injection, clock, 0ms);
        const bool read = wait_for([&] { return was_read(clock); }, 200ms, {}, 2ms);
        const std::int64_t left = clock.read().offset_ms;
        return proof_if(left == 0 || !others_like(injection, "ClockSkew").empty(),
                        {{"offset_ms", left}, {"read_by_service", read}, {"contact", met ? 1 : 0}},
                        "the clock is still shifted");
    }
};

}  // namespace

std::shared_ptr<const Fault> clock_skew() {
    return std::make_shared<ClockSkew>();
}

}  // namespace failover
