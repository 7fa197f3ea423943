#include <fcntl.h>
#include <fmt/core.h>

#include <machine-failover/host/lock.hpp>

namespace failover {
namespace {

// FNV-1a, so that agents of different builds agree.
off_t byte_for(std::string_view name) {
    std::uint64_t hash = 14695981039346656037U;
    for (const unsigned char letter : name) {
        hash = (hash ^ letter) * 1099511628211U;
    }
    return static_cast<off_t>(hash >> 2);
}

}  // namespace

NamedLock::NamedLock(const fs::path& file, std::string_view name, Duration timeout)
    : file_(open_file(file, O_RDWR | O_CREAT, 0600)) {
    struct flock byte{.l_type = F_WRLCK, .l_start = byte_for(name), .l_len = 1};
    if (!wait_for([&] { return fcntl(file_.get(), F_OFD_SETLK, &byte) == 0; }, timeout, {}, 1ms)) {
        throw LockBusy(fmt::format("{} is still busy after {}", name, format_duration(timeout)));
    }
}

NamedLock::~NamedLock() {
    // Closing alone would leave the lock with any child that another thread has just forked.
    if (file_) {
        struct flock everything{.l_type = F_UNLCK};
        fcntl(file_.get(), F_OFD_SETLK, &everything);
    }
}

}  // namespace failover
