#include <cstring>

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/un.h>

#include <failover/base/addresses.hpp>
#include <failover/base/error.hpp>
#include <failover/load/engine/route.hpp>

namespace failover::load {
namespace {

constexpr int failures_before_pause = 3;
constexpr Micros shortest_pause = 10ms;
// Also the most by which the end of an outage can be seen late.
constexpr Micros longest_pause = 200ms;

Peer peer_at(const void* address, socklen_t size, std::string label, std::string tls_name) {
    Peer peer{.address_size = size, .label = std::move(label), .tls_name = std::move(tls_name)};
    std::memcpy(&peer.address, address, size);
    return peer;
}

std::vector<Peer> resolve(const Address& address) {
    if (address.port == 0) {
        sockaddr_un local{.sun_family = AF_UNIX};
        address.host.copy(local.sun_path, sizeof local.sun_path - 1);
        return {peer_at(&local, sizeof local, "the client", "")};
    }
    try {
        const AddressList found = tcp_addresses(address.host, address.port);
        const std::string label = fmt::format("{}:{}", address.host, address.port);
        std::vector<Peer> peers;
        for (const addrinfo* entry = found.get(); entry != nullptr; entry = entry->ai_next) {
            peers.push_back(peer_at(entry->ai_addr, entry->ai_addrlen, label, address.tls_name));
        }
        return peers;
    } catch (const UnresolvedHost& error) {
        throw InputError(error.what());
    }
}

std::shared_ptr<SSL_CTX> make_tls_context(const Tls& tls) {
    std::shared_ptr<SSL_CTX> owner(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    SSL_CTX* const context = owner.get();
    const auto require = [](int result, const std::string& file) {
        if (result != 1) {
            throw InputError(fmt::format("cannot use {} for TLS: {}", file, take_tls_error()));
        }
    };
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
    // A reply that is cut short shows in its own framing.
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_read_ahead(context, 1);
    SSL_CTX_set_verify(context, tls.verify ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, nullptr);
    if (!tls.ca.empty()) {
        require(SSL_CTX_load_verify_file(context, tls.ca.c_str()), tls.ca);
    } else if (tls.verify) {
        require(SSL_CTX_set_default_verify_paths(context), "the system's authorities");
    }
    if (!tls.cert.empty()) {
        const std::string& key = tls.key.empty() ? tls.cert : tls.key;
        require(SSL_CTX_use_certificate_chain_file(context, tls.cert.c_str()), tls.cert);
        require(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), key);
    }
    return owner;
}

}  // namespace

void Peer::follow() {
    if (origin != nullptr && origin->locate) {
        const Peer now = resolve({origin->locate(), origin->port}).front();
        address = now.address;
        address_size = now.address_size;
        label = now.label;
    }
}

void Peer::note_failure(Micros now) {
    failures_in_a_row = std::min(failures_in_a_row + 1, failures_before_pause);
    if (failures_in_a_row == failures_before_pause && now >= retry_at) {
        pause = std::clamp(pause * 2, shortest_pause, longest_pause);
        retry_at = now + pause;
    }
}

void Peer::note_success() {
    failures_in_a_row = 0;
    pause = retry_at = 0us;
}

Route::Route(const Destination& target)
    : destination(&target), tls(target.tls.enabled ? make_tls_context(target.tls) : nullptr) {
    for (const Address& address : target.addresses) {
        first_peers.push_back(peers.size());
        for (Peer& peer : resolve(address)) {
            peers.emplace_back(std::move(peer)).origin = &address;
        }
    }
}

Micros Route::open_at() const {
    return std::ranges::min_element(peers, {}, &Peer::retry_at)->retry_at;
}

Routes::Routes(const Plan& plan) {
    for (const Sampler& sampler : plan.samplers) {
        const auto same = std::ranges::find_if(
            all, [&](const Route& route) { return *route.destination == sampler.destination; });
        of_sampler.push_back(same - all.begin());
        if (same == all.end()) {
            all.emplace_back(sampler.destination);
        }
    }
}

std::string take_tls_error() {
    const unsigned long code = ERR_get_error();
    ERR_clear_error();
    const char* const reason =
        ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    return reason != nullptr ? reason : "unknown error";
}

}  // namespace failover::load
