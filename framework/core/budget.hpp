// What a task may cost before it fails. A plain value.
#pragma once

#include <failover/base/settings.hpp>

namespace failover {

struct Budget {
    Duration outage{};
    std::int64_t lost_writes = 0;
    std::int64_t stale_reads = 0;
    std::optional<Duration> rto;
    std::optional<Duration> rpo;

    static Declarations declarations();
    static Budget from(const Settings& settings);
};

}  // namespace failover
