// A service's declared directory. The kernel resolves every path beneath it and refuses `..`, symbolic links
// and other mounts, so nothing that a request names or the service plants leads outside. One thread's own.
#pragma once

#include <sys/stat.h>

#include <machine-failover/host/host.hpp>

namespace failover {

class DataDir {
public:
    struct Entry {
        fs::path path;  // relative
        struct stat status;
    };

    // Why disk faults cannot apply to the service, or empty.
    static std::string obstacle(const HostService& service);
    // The same, for faults that destroy what the directory holds.
    static std::string obstacle_to_damage(const Host& host, const HostService& service);
    // The parameter as a pattern for damageable(). Throws InputError if it points outside.
    static std::string pattern(const Settings& params, std::string_view name);

    // Throws std::system_error, like all below.
    explicit DataDir(const HostService& service);

    Descriptor open(const fs::path& relative, int flags) const;
    // An empty file with no name, whose space is freed when it is closed or its holder dies.
    Descriptor scratch_file() const;

    // Everything below, each directory after its content.
    std::vector<Entry> entries() const;
    // Those that `pattern` matches or that lie below a match, without what the service says to keep.
    std::vector<Entry> damageable(const std::string& pattern) const;
    // The total length of the regular files.
    std::int64_t bytes() const;

    dev_t device() const;
    std::int64_t free_bytes() const;
    bool is_in_memory() const;

private:
    void list(const fs::path& relative, std::vector<Entry>& found) const;

    Descriptor root_;
    Strings keep_;
};

struct stat status_of(const Descriptor& file);
// "ENOSPC", or "none" for 0.
std::string errno_name(int error);

}  // namespace failover
