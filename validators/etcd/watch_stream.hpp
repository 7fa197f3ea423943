// One watch through etcd's JSON gateway, which stays open between reads. An instance belongs to one thread.
#pragma once

#include <failover/base/json.hpp>
#include <failover/transport/handle.hpp>

namespace failover {

class WatchStream {
public:
    // Posts `request` to `url`. `token` is that of a login, or empty.
    WatchStream(const std::string& url, const ClientOptions& options, const std::string& token,
                const Json& request);
    WatchStream(const WatchStream&) = delete;
    WatchStream& operator=(const WatchStream&) = delete;
    ~WatchStream();

    // The next message, or nothing if none came by `deadline` or the stream has ended.
    std::optional<Json> next(Instant deadline);
    // Why the stream has ended, or empty.
    const std::string& ending() const { return ending_; }

private:
    struct Transfer;

    std::unique_ptr<Transfer> transfer_;
    std::string ending_;
};

}  // namespace failover
