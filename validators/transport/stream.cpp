#include <array>
#include <cerrno>
#include <utility>

#include <curl/curl.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>

#include <failover/transport/stream.hpp>

namespace failover {
namespace {

// Most answers come within this time. Waiting for them in recv() itself saves two system calls of four.
constexpr Duration blocking_wait = 5ms;

// If this fails, recv() returns at once and poll() does the waiting.
void let_receiving_wait(int socket) {
    const timeval limit{.tv_sec = 0, .tv_usec = std::chrono::microseconds(blocking_wait).count()};
    if (setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0) {
        fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) & ~O_NONBLOCK);
    }
}

void require_progress(CURLcode code) {
    if (code != CURLE_OK && code != CURLE_AGAIN) {
        throw StreamError(curl_easy_strerror(code));
    }
}

// Translates the result of send() or recv(), so that errors read the same with and without TLS.
CURLcode as_curl_code(ssize_t result, std::size_t& count, CURLcode failure) {
    if (result < 0) {
        return errno == EAGAIN || errno == EINTR ? CURLE_AGAIN : failure;
    }
    count = static_cast<std::size_t>(result);
    return CURLE_OK;
}

}  // namespace

Stream::Stream(const Endpoint& endpoint, const ClientOptions& options, Instant deadline)
    : handle_(make_curl_handle(options)), tls_(options.tls) {
    // With CONNECT_ONLY the URL's scheme only decides on TLS; no HTTP is spoken.
    curl_easy_setopt(handle_.get(), CURLOPT_URL, base_url(endpoint, options).c_str());
    curl_easy_setopt(handle_.get(), CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(handle_.get(), CURLOPT_SSL_ENABLE_ALPN, 0L);
    curl_easy_setopt(handle_.get(), CURLOPT_CONNECTTIMEOUT_MS, milliseconds_until(deadline));
    require_progress(curl_easy_perform(handle_.get()));
    require_progress(curl_easy_getinfo(handle_.get(), CURLINFO_ACTIVESOCKET, &socket_));
    if (!tls_) {
        let_receiving_wait(socket_);
    }
}

void Stream::await(short readiness, Instant deadline) {
    pollfd socket{.fd = socket_, .events = readiness};
    if (Clock::now() >= deadline || poll(&socket, 1, static_cast<int>(milliseconds_until(deadline))) == 0) {
        throw StreamError(curl_easy_strerror(CURLE_OPERATION_TIMEDOUT));
    }
}

// Without TLS the socket is used directly, because libcurl adds work to every call.
void Stream::send(std::string_view bytes, Instant deadline) {
    while (!bytes.empty()) {
        std::size_t sent = 0;
        const CURLcode code =
            tls_ ? curl_easy_send(handle_.get(), bytes.data(), bytes.size(), &sent)
                 : as_curl_code(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT),
                                sent, CURLE_SEND_ERROR);
        require_progress(code);
        bytes.remove_prefix(sent);
        if (code == CURLE_AGAIN) {
            await(POLLOUT, deadline);
        }
    }
}

std::string Stream::receive(Instant deadline) {
    std::array<char, 65536> block;
    std::size_t received = 0;
    // The kernel may round that wait up to the next tick, so it is not used near the deadline.
    int flags = Clock::now() + 4 * blocking_wait < deadline ? 0 : MSG_DONTWAIT;
    const auto take = [&] {
        return tls_ ? curl_easy_recv(handle_.get(), block.data(), block.size(), &received)
                    : as_curl_code(
                          recv(socket_, block.data(), block.size(), std::exchange(flags, MSG_DONTWAIT)),
                          received, CURLE_RECV_ERROR);
    };
    CURLcode code = CURLE_AGAIN;
    while ((code = take()) == CURLE_AGAIN) {
        await(POLLIN, deadline);
    }
    require_progress(code);
    if (received == 0) {
        throw StreamError("connection closed");
    }
    return {block.data(), received};
}

}  // namespace failover
