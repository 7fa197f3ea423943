#include <fmt/core.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <failover/base/addresses.hpp>
#include <machine-failover/server/listener.hpp>

namespace failover {
namespace {

AddressList listen_addresses(const Host& host) {
    const auto& [name, port] = host.listen_address();
    try {
        return tcp_addresses(name, port);
    } catch (const UnresolvedHost& error) {
        host.settings().reject("listen", error.what());
    }
}

}  // namespace

Descriptor open_listener(const Host& host, bool encrypted) {
    const Settings& settings = host.settings();
    const AddressList address = listen_addresses(host);
    const std::string numeric = numeric_address(address->ai_addr, address->ai_addrlen);
    if (!encrypted && !numeric.starts_with("127.") && numeric != "::1" && !settings.flag("listen.insecure")) {
        settings.reject("listen",
                        "plain HTTP off loopback would show the token to the network: set tls.cert and "
                        "tls.key, or listen.insecure=true");
    }

    Descriptor listener(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int on = 1;
    if (!listener || setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        setsockopt(listener.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        bind(listener.get(), address->ai_addr, address->ai_addrlen) != 0 ||
        listen(listener.get(), SOMAXCONN) != 0) {
        const int error = errno;
        settings.reject("listen", fmt::format("cannot listen on {}: {}{}", settings.text("listen"),
                                              std::generic_category().message(error),
                                              error == EADDRINUSE ? "; is another agent running?" : ""));
    }
    return listener;
}

AcceptedClient accept_client(const Descriptor& listener, Duration timeout) {
    pollfd watched{.fd = listener.get(), .events = POLLIN};
    if (poll(&watched, 1, static_cast<int>(timeout.count())) <= 0) {
        return {};
    }
    sockaddr_storage storage{};
    auto* const address = reinterpret_cast<sockaddr*>(&storage);
    socklen_t length = sizeof storage;
    Descriptor socket(accept4(listener.get(), address, &length, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!socket) {
        // Out of descriptors, perhaps, and then the listener stays readable.
        sleep_for(10ms);
    }
    return {std::move(socket), numeric_address(address, length)};
}

}  // namespace failover
