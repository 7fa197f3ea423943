#include <cstring>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/epoll.h>

#include <failover/load/engine/connection.hpp>

namespace failover::load {
namespace {

[[noreturn]] void fail_with(int error, Failure usual) {
    const bool ours = contains(std::array{EMFILE, ENFILE, ENOBUFS, ENOMEM, EADDRNOTAVAIL}, error);
    throw RequestFailed(ours ? Failure::local : usual, std::generic_category().message(error));
}

template <typename Value>
void set_option(int fd, int level, int option, Value value) {
    setsockopt(fd, level, option, &value, sizeof value);
}

}  // namespace

Connection::Connection(const Route& route, const Peer& peer)
    : socket_(socket(peer.address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)),
      tls_(nullptr, SSL_free) {
    if (!socket_) {
        fail_with(errno, Failure::refused);
    }
    if (peer.address.ss_family != AF_UNIX) {
        set_option(fd(), IPPROTO_TCP, TCP_NODELAY, route.destination->no_delay ? 1 : 0);
        set_option(fd(), SOL_SOCKET, SO_TIMESTAMPNS, 1);
        if (route.destination->linger == 0ms) {
            set_option(fd(), SOL_SOCKET, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
        }
    }
    if (connect(fd(), reinterpret_cast<const sockaddr*>(&peer.address), peer.address_size) < 0 &&
        errno != EINPROGRESS) {
        fail_with(errno, Failure::refused);
    }
    if (route.tls) {
        tls_.reset(SSL_new(route.tls.get()));
        if (!tls_ || SSL_set_fd(tls_.get(), fd()) != 1 ||
            SSL_set1_host(tls_.get(), peer.tls_name.c_str()) != 1) {
            throw RequestFailed(Failure::local, take_tls_error());
        }
        // An address is checked against the certificate too, but only a name may be announced.
        if (X509_VERIFY_PARAM_get0_host(SSL_get0_param(tls_.get()), 0) != nullptr) {
            SSL_set_tlsext_host_name(tls_.get(), peer.tls_name.c_str());
        }
    }
}

void Connection::notice(std::uint32_t events) {
    hung_up_ |= (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0;
    readable_ |= hung_up_ || (events & EPOLLIN) != 0;
}

bool Connection::establish() {
    if (!std::exchange(connected_, true) && hung_up_) {
        int error = 0;
        socklen_t size = sizeof error;
        if (getsockopt(fd(), SOL_SOCKET, SO_ERROR, &error, &size) == 0 && error != 0) {
            fail_with(error, error == ECONNRESET || error == EPIPE ? Failure::reset : Failure::refused);
        }
    }
    const int result = tls_ ? SSL_connect(tls_.get()) : 1;
    if (result != 1) {
        require_retry(result, Failure::tls);
    }
    return result == 1;
}

void Connection::require_retry(int result, Failure otherwise) {
    const int system_error = errno;
    const int error = SSL_get_error(tls_.get(), result);
    if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) {
        return;
    }
    const std::string reason = take_tls_error();
    if (error != SSL_ERROR_SSL) {
        fail_with(error == SSL_ERROR_SYSCALL && system_error != 0 ? system_error : ECONNRESET, otherwise);
    }
    const long verdict =
        SSL_get_verify_mode(tls_.get()) == SSL_VERIFY_NONE ? X509_V_OK : SSL_get_verify_result(tls_.get());
    throw RequestFailed(
        Failure::tls, verdict == X509_V_OK ? reason : reason + ": " + X509_verify_cert_error_string(verdict));
}

std::size_t Connection::send(std::string_view bytes) {
    if (tls_) {
        std::size_t taken = 0;
        if (SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &taken) != 1) {
            require_retry(0, Failure::reset);
        }
        return taken;
    }
    const ssize_t taken = ::send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (taken < 0 && errno != EAGAIN) {
        fail_with(errno, Failure::reset);
    }
    return std::max<ssize_t>(taken, 0);
}

std::optional<Received> Connection::receive(std::span<char> buffer) {
    if (!readable_) {
        return std::nullopt;
    }
    if (!tls_) {
        return receive_plain(buffer);
    }
    std::size_t size = 0;
    if (SSL_read_ex(tls_.get(), buffer.data(), buffer.size(), &size) == 1 ||
        SSL_get_error(tls_.get(), 0) == SSL_ERROR_ZERO_RETURN) {
        return Received{{buffer.data(), size}};
    }
    require_retry(0, Failure::reset);
    readable_ = false;
    return std::nullopt;
}

std::optional<Received> Connection::receive_plain(std::span<char> buffer) {
    iovec space{buffer.data(), buffer.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(timespec))> control;
    msghdr message{
        .msg_iov = &space, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    const ssize_t size = recvmsg(fd(), &message, 0);
    if (size < 0 && errno != EAGAIN) {
        fail_with(errno, Failure::reset);
    }
    // A short read has emptied the socket, which saves the call that would only say so.
    readable_ = size >= 0 && (hung_up_ || size == std::ssize(buffer));
    if (size < 0) {
        return std::nullopt;
    }
    Received received{{buffer.data(), static_cast<std::size_t>(size)}};
    if (const cmsghdr* const header = CMSG_FIRSTHDR(&message);
        header != nullptr && header->cmsg_type == SCM_TIMESTAMPNS) {
        timespec stamp{};
        std::memcpy(&stamp, CMSG_DATA(header), sizeof stamp);
        received.arrived = std::chrono::seconds(stamp.tv_sec) + std::chrono::nanoseconds(stamp.tv_nsec);
    }
    return received;
}

void Connection::finish_sending() {
    if (tls_ && SSL_shutdown(tls_.get()) < 0) {
        take_tls_error();
    }
    shutdown(fd(), SHUT_WR);
}

}  // namespace failover::load
