// Turns SIGTERM and SIGINT into a stop request. Make one before any other thread starts.
#pragma once

#include <thread>

namespace failover {

class Termination {
public:
    Termination();
    ~Termination();

    std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::jthread waiter_;
};

}  // namespace failover
