// A schedule as a Failover.xml that runs it once. Every trial runs such a file, so what was measured is what
// gets committed. A pure function.
#pragma once

#include <failover/shrink/schedule.hpp>

namespace failover::shrink {

// `saved` is a run's saved configuration, of which the cluster, the load and whatever judges are kept.
// An action whose time-out is `usual_timeout` does not state it. `comment` heads the file.
std::string regression_test(const std::string& saved, const Schedule& schedule, Duration usual_timeout,
                            const std::string& comment);

}  // namespace failover::shrink
