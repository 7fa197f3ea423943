// Turns SIGINT and SIGTERM into a stop request. Make one in the main thread before any other thread starts,
// since the signals stay blocked in every thread made after it.
#pragma once

#include <atomic>
#include <thread>

namespace failover {

class Interruption {
public:
    Interruption();

    std::stop_token token() const { return source_.get_token(); }
    // 130 after SIGINT, 143 after SIGTERM, and otherwise `status`.
    int exit_status(int status) const { return signal_ == 0 ? status : 128 + signal_; }

private:
    std::stop_source source_;
    std::atomic<int> signal_ = 0;
    std::jthread waiter_;
};

}  // namespace failover
