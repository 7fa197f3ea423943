#include "interruption.hpp"

#include <csignal>

namespace failover {

Interruption::Interruption() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    waiter_ = std::jthread([this, signals](const std::stop_token& done) {
        const timespec poll{.tv_nsec = 50'000'000};
        while (!done.stop_requested() && signal_ == 0) {
            if (const int number = sigtimedwait(&signals, nullptr, &poll); number > 0) {
                signal_ = number;
                source_.request_stop();
            }
        }
    });
}

}  // namespace failover
