// The file through which the agent skews one service's clock. The shim maps it in each of its processes.
#pragma once

#include <cstdint>

namespace failover {

constexpr const char* clock_file_variable = "FAILOVER_CLOCK_FILE";

struct ClockFile {
    static constexpr std::int64_t current_format = 1;

    std::int64_t format = current_format;
    std::int64_t offset_ms = 0;  // written by the agent
    std::int64_t served_ms = 0;  // written by the shim: the offset in the last reading that it gave
};

}  // namespace failover
