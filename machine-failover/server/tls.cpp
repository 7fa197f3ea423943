#include <fmt/core.h>
#include <openssl/err.h>

#include <machine-failover/server/tls.hpp>

namespace failover {

TlsContext::TlsContext(const Settings& settings) : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
    const auto load = [&](std::string_view key, const std::function<bool(const char*)>& use) {
        if (!settings.given(key)) {
            settings.reject(key, "TLS needs both tls.cert and tls.key");
        }
        const fs::path file = settings.path(key);
        read_file(file);
        if (!use(file.c_str())) {
            const char* const cause = ERR_reason_error_string(ERR_get_error());
            settings.reject(key, fmt::format("cannot use {}: {}", file.string(), cause ? cause : "not PEM"));
        }
    };
    SSL_CTX* const context = context_.get();
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    // Connections are long-lived, so sessions are not worth keeping.
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_num_tickets(context, 0);
    load("tls.cert",
         [&](const char* file) { return SSL_CTX_use_certificate_chain_file(context, file) == 1; });
    load("tls.key", [&](const char* file) {
        return SSL_CTX_use_PrivateKey_file(context, file, SSL_FILETYPE_PEM) == 1 &&
               SSL_CTX_check_private_key(context) == 1;
    });
    if (settings.given("tls.ca")) {
        load("tls.ca", [&](const char* file) { return SSL_CTX_load_verify_file(context, file) == 1; });
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    }
}

TlsSession TlsContext::accept(int socket) const {
    TlsSession session(SSL_new(context_.get()), SSL_free);
    if (!session || SSL_set_fd(session.get(), socket) != 1) {
        throw std::runtime_error("cannot begin a TLS session");
    }
    SSL_set_accept_state(session.get());
    return session;
}

}  // namespace failover
