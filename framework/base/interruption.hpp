// Turns SIGINT, SIGTERM and SIGHUP (unless nohup has it ignored) into a stop request. Make one in the main
// thread before any other thread starts, since the signals stay blocked in every thread made after it.
#pragma once

#include <atomic>
#include <thread>

namespace failover {

class Interruption {
public:
    Interruption();
    ~Interruption();

    std::stop_token token() const { return source_.get_token(); }
    // 128 + N after signal N, and otherwise `status`.
    int exit_status(int status) const { return signal_ == 0 ? status : 128 + signal_; }

private:
    std::stop_source source_;
    std::atomic<int> signal_ = 0;
    std::jthread waiter_;
};

}  // namespace failover
