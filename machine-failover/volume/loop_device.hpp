// Loop devices that detach themselves once nothing has them open or mounted. Thread-safe.
#pragma once

#include <failover/base/files.hpp>

namespace failover {

struct LoopDevice {
    fs::path path;
    Descriptor handle;  // keeps it attached
};

// Waits for an earlier device of the same image to go, since two would corrupt it.
LoopDevice attach_loop_device(const fs::path& image);

bool is_loop_device_of(dev_t device, const fs::path& image);

}  // namespace failover
