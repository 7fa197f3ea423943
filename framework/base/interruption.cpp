#include <csignal>

#include <failover/base/interruption.hpp>

namespace failover {

Interruption::Interruption() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction on_hang_up{};
    sigaction(SIGHUP, nullptr, &on_hang_up);
    if (on_hang_up.sa_handler != SIG_IGN) {
        sigaddset(&signals, SIGHUP);
    }
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    waiter_ = std::jthread([this, signals] {
        int received = 0;
        sigwait(&signals, &received);
        signal_ = received;
        source_.request_stop();
    });
}

Interruption::~Interruption() {
    pthread_kill(waiter_.native_handle(), SIGINT);
}

}  // namespace failover
