// The agent's side of the clock shim, for one service. A view of a file, so threads may share it.
#pragma once

#include <machine-failover/clock-shim/clock_file.hpp>
#include <machine-failover/host/host.hpp>

namespace failover {

class ServiceClock {
public:
    static Declarations attributes();

    ServiceClock(const Host& host, const HostService& service);

    // Makes the file unless it exists. Throws InputError if something else is in its place.
    void create() const;
    // Adds what loads the shim into a managed service.
    void preload(Environment& environment) const;
    // Why the service would not notice an offset, or empty.
    std::string obstacle() const;

    bool exists() const;
    // Also clears served_ms, so that only a later reading can match the offset.
    void set_offset(Duration offset) const;
    ClockFile read() const;

private:
    Descriptor open() const;
    bool is_preloaded() const;

    const HostService& service_;
    fs::path file_;  // empty if the service has none
};

}  // namespace failover
