#include <array>

#include <curl/curl.h>
#include <poll.h>

#include <failover/transport/stream.hpp>

namespace failover {
namespace {

void require_progress(CURLcode code) {
    if (code != CURLE_OK && code != CURLE_AGAIN) {
        throw StreamError(curl_easy_strerror(code));
    }
}

}  // namespace

Stream::Stream(const Endpoint& endpoint, const ClientOptions& options, Instant deadline)
    : handle_(make_curl_handle(options)) {
    // With CONNECT_ONLY the URL's scheme only decides on TLS; no HTTP is spoken.
    curl_easy_setopt(handle_.get(), CURLOPT_URL, base_url(endpoint, options).c_str());
    curl_easy_setopt(handle_.get(), CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(handle_.get(), CURLOPT_SSL_ENABLE_ALPN, 0L);
    curl_easy_setopt(handle_.get(), CURLOPT_CONNECTTIMEOUT_MS, milliseconds_until(deadline));
    require_progress(curl_easy_perform(handle_.get()));
}

void Stream::await(short readiness, Instant deadline) {
    pollfd socket{.events = readiness};
    curl_easy_getinfo(handle_.get(), CURLINFO_ACTIVESOCKET, &socket.fd);
    if (Clock::now() >= deadline || poll(&socket, 1, static_cast<int>(milliseconds_until(deadline))) == 0) {
        throw StreamError(curl_easy_strerror(CURLE_OPERATION_TIMEDOUT));
    }
}

void Stream::send(std::string_view bytes, Instant deadline) {
    while (!bytes.empty()) {
        std::size_t sent = 0;
        const CURLcode code = curl_easy_send(handle_.get(), bytes.data(), bytes.size(), &sent);
        require_progress(code);
        bytes.remove_prefix(sent);
        if (code == CURLE_AGAIN) {
            await(POLLOUT, deadline);
        }
    }
}

std::string Stream::receive(Instant deadline) {
    std::array<char, 16384> block;
    std::size_t received = 0;
    CURLcode code = CURLE_AGAIN;
    while ((code = curl_easy_recv(handle_.get(), block.data(), block.size(), &received)) == CURLE_AGAIN) {
        await(POLLIN, deadline);
    }
    require_progress(code);
    if (received == 0) {
        throw StreamError("connection closed");
    }
    return {block.data(), received};
}

}  // namespace failover
