#include <fcntl.h>

#include <failover/base/capped_log.hpp>

namespace failover {

bool append_to_log(const fs::path& path, std::string_view bytes, std::int64_t limit, mode_t mode) {
    try {
        if (fs::is_regular_file(path) && std::cmp_greater(fs::file_size(path) + bytes.size(), limit)) {
            fs::rename(path, path.string() + ".1");
        }
        // The folder may belong to a service, which must not be able to point the writer at another file.
        write_all(open_file(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK, mode).get(),
                  bytes);
        return true;
    } catch (const std::system_error&) {
        return false;
    }
}

}  // namespace failover
