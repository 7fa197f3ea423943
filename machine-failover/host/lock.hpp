// Mutual exclusion between threads and processes alike. The kernel frees the lock of a holder that dies.
#pragma once

#include <failover/base/files.hpp>
#include <failover/base/time.hpp>

namespace failover {

// Another holder kept the lock for the whole time-out.
class LockBusy : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// One byte of `file`, chosen by `name`, so that locks leave nothing to clean up.
class NamedLock {
public:
    // Throws LockBusy.
    NamedLock(const fs::path& file, std::string_view name, Duration timeout);
    NamedLock(NamedLock&&) noexcept = default;
    NamedLock& operator=(NamedLock&&) = delete;
    ~NamedLock();

private:
    Descriptor file_;
};

}  // namespace failover
