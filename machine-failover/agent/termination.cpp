#include <csignal>

#include <failover/agent/termination.hpp>

namespace failover {

Termination::Termination() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    waiter_ = std::jthread([this, signals] {
        int received = 0;
        sigwait(&signals, &received);
        source_.request_stop();
    });
}

Termination::~Termination() {
    pthread_kill(waiter_.native_handle(), SIGINT);
}

}  // namespace failover
