#include <poll.h>

#include <machine-failover/server/client_stream.hpp>

namespace failover {
namespace {

constexpr Duration transfer_limit = 10s;
constexpr std::size_t longest_request = std::size_t{256} << 10;

bool becomes_ready(int socket, short direction, Instant deadline) {
    pollfd watched{.fd = socket, .events = direction};
    const auto left = static_cast<int>(between(Clock::now(), deadline).count());
    return left > 0 && poll(&watched, 1, left) > 0;
}

}  // namespace

ClientStream::ClientStream(int socket, const TlsContext* tls) : socket_(socket) {
    if (tls != nullptr) {
        session_ = tls->accept(socket);
    }
}

std::size_t ClientStream::transfer(short direction, char* bytes, std::size_t size, Instant deadline) {
    while (true) {
        short awaited = direction;
        if (session_) {
            const int length = static_cast<int>(size);
            const int moved = direction == POLLIN ? SSL_read(session_.get(), bytes, length)
                                                  : SSL_write(session_.get(), bytes, length);
            const int error = SSL_get_error(session_.get(), moved);
            if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) {
                return std::max(moved, 0);
            }
            awaited = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
        } else {
            const ssize_t moved = direction == POLLIN ? recv(socket_, bytes, size, 0)
                                                      : send(socket_, bytes, size, MSG_NOSIGNAL);
            if (moved >= 0 || errno != EAGAIN) {
                return std::max<ssize_t>(moved, 0);
            }
        }
        if (!becomes_ready(socket_, awaited, deadline)) {
            return 0;
        }
    }
}

bool ClientStream::fill(Instant deadline) {
    if (unread_.empty() && flush()) {
        unread_ = {buffer_.data(), transfer(POLLIN, buffer_.data(), buffer_.size(), deadline)};
    }
    return !unread_.empty();
}

bool ClientStream::await_request(Duration idle) {
    const bool begun = fill(Clock::now() + idle);
    deadline_ = Clock::now() + transfer_limit;
    allowance_ = longest_request;
    return begun;
}

ssize_t ClientStream::read(char* into, size_t size) {
    if (allowance_ == 0 || !fill(deadline_)) {
        return -1;
    }
    const std::size_t copied = unread_.copy(into, std::min(size, allowance_));
    unread_.remove_prefix(copied);
    allowance_ -= copied;
    return static_cast<ssize_t>(copied);
}

ssize_t ClientStream::write(const char* bytes, size_t size) {
    unsent_.append(bytes, size);
    return static_cast<ssize_t>(size);
}

bool ClientStream::flush() {
    const Instant deadline = Clock::now() + transfer_limit;
    while (!unsent_.empty()) {
        const std::size_t sent = transfer(POLLOUT, unsent_.data(), unsent_.size(), deadline);
        if (sent == 0) {
            return false;
        }
        unsent_.erase(0, sent);
    }
    return true;
}

void ClientStream::linger() {
    if (session_) {
        SSL_shutdown(session_.get());
    }
    // Closing with bytes unread would reset the connection and discard the answer.
    shutdown(socket_, SHUT_WR);
    const Instant deadline = Clock::now() + 2s;
    while (becomes_ready(socket_, POLLIN, deadline) && recv(socket_, buffer_.data(), buffer_.size(), 0) > 0) {
    }
}

}  // namespace failover
