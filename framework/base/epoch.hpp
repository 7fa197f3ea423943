// Lets the processes of one run share the line on which epoch_ms(Instant) places their times. Thread-safe.
#pragma once

#include <cstdint>

namespace failover {

// `epoch` is what epoch_ms(Instant()) gives in another process of this machine.
void adopt_epoch(std::int64_t epoch);

}  // namespace failover
