#include <fmt/core.h>
#include <openssl/sha.h>

#include <failover/base/log.hpp>
#include <machine-failover/agent/audit.hpp>
#include <machine-failover/server/conversation.hpp>
#include <machine-failover/server/listener.hpp>

namespace failover {

struct ClientSlot {
    Descriptor socket;
    std::string peer;
    std::atomic<bool> trusted = false;  // it has shown the token
    std::atomic<bool> handling = false;
    std::atomic<bool> finished = false;
    std::jthread thread;
};

namespace {

constexpr std::size_t most_clients = 256;

// Digests have one length, so the time taken tells nothing about the token's length either.
bool same_secret(std::string_view first, std::string_view second) {
    const auto digest = [](std::string_view text) {
        std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
        SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data());
        return bytes;
    };
    return CRYPTO_memcmp(digest(first).data(), digest(second).data(), SHA256_DIGEST_LENGTH) == 0;
}

bool bears_token(std::string_view header, std::string_view token) {
    constexpr std::string_view scheme = "bearer ";
    return lower(header).starts_with(scheme) && same_secret(trim(header.substr(scheme.size())), token);
}

std::string read_token(const Settings& settings) {
    if (!settings.given("token.file")) {
        settings.reject("token.file", "is required: the agent never serves without a token");
    }
    return read_secret(settings.path("token.file"));
}

std::unique_ptr<TlsContext> read_tls(const Settings& settings) {
    return settings.given_under("tls.").empty() ? nullptr : std::make_unique<TlsContext>(settings);
}

}  // namespace

AgentServer::AgentServer(const Host& host, RequestHandler handler)
    : host_(host),
      handler_(std::move(handler)),
      token_(read_token(host.settings())),
      tls_(read_tls(host.settings())),
      listener_(open_listener(host, tls_ != nullptr)) {}

AgentServer::~AgentServer() = default;

std::string AgentServer::url() const {
    return fmt::format("{}://{}", tls_ ? "https" : "http", host_.settings().text("listen"));
}

void AgentServer::run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { shutdown(listener_.get(), SHUT_RDWR); });
    while (!stop.stop_requested()) {
        auto [socket, address] = accept_client(listener_, 1s);
        clients_.remove_if([](const ClientSlot& slot) { return slot.finished.load(); });
        if (socket) {
            admit(std::move(socket), std::move(address));
        }
    }
    for (const ClientSlot& slot : clients_) {
        shutdown(slot.socket.get(), slot.handling ? SHUT_RD : SHUT_RDWR);
    }
    clients_.clear();
}

void AgentServer::admit(Descriptor socket, std::string peer) {
    if (clients_.size() >= most_clients) {
        // The oldest stranger makes room, or failing that the oldest idle client.
        const auto loser = std::ranges::min_element(clients_, {}, [](const ClientSlot& slot) {
            return std::pair(slot.handling.load(), slot.trusted.load());
        });
        if (loser->handling) {
            return;
        }
        shutdown(loser->socket.get(), SHUT_RDWR);
        if (wait_for([&] { return loser->finished.load(); }, 100ms, {}, 1ms)) {
            clients_.erase(loser);
        }
    }
    ClientSlot& slot = clients_.emplace_back();
    slot.socket = std::move(socket);
    slot.peer = std::move(peer);
    try {
        slot.thread = std::jthread([this, &slot] { converse(slot); });
    } catch (const std::system_error& error) {
        log::error("cannot serve {}: {}", slot.peer, error.what());
        clients_.pop_back();
    }
}

void AgentServer::converse(ClientSlot& slot) {
    const auto is_authorised = [&](std::string_view header) {
        slot.trusted = bears_token(header, token_);
        if (!slot.trusted) {
            audit_bad_token(slot.peer);
        }
        return slot.trusted.load();
    };
    const auto handle = [&](AgentRequest request) {
        slot.handling = true;
        request.peer = slot.peer;
        return handler_(request);
    };
    try {
        ClientStream stream(slot.socket.get(), tls_.get());
        Conversation conversation(is_authorised, handle);
        while (stream.await_request(slot.trusted ? 60s : 10s) && conversation.exchange(stream)) {
            slot.handling = false;
        }
        slot.handling = false;
        stream.linger();
    } catch (const std::exception& error) {
        log::error("connection from {}: {}", slot.peer, error.what());
    }
    slot.finished = true;
}

// One entry a minute, or a stranger could push the real ones out of the log.
void AgentServer::audit_bad_token(const std::string& peer) {
    ++bad_tokens_;
    Instant due = next_bad_token_entry_;
    if (Clock::now() >= due && next_bad_token_entry_.compare_exchange_strong(due, Clock::now() + 1min)) {
        audit(host_, "unauthorised", peer, {{"requests", bad_tokens_.exchange(0)}});
    }
}

}  // namespace failover
