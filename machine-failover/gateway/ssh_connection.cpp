#include <array>

#include <fmt/core.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <failover/base/addresses.hpp>
#include <failover/base/base64.hpp>
#include <failover/base/error.hpp>
#include <machine-failover/gateway/known_hosts.hpp>
#include <machine-failover/gateway/ssh_connection.hpp>

namespace failover {
namespace {

constexpr std::size_t longest_output = std::size_t{8} << 20;
constexpr std::string_view rsa_trouble =
    "libssh2 before 1.11 signs and verifies RSA only with SHA-1, which OpenSSH 8.8 and later refuse";

bool lacks_rsa() {
    return libssh2_version(0x010b00) == nullptr;
}

void set_socket_option(const Descriptor& socket, int level, int name, int value) {
    check_errno(setsockopt(socket.get(), level, name, &value, sizeof value), "setsockopt");
}

// Returns 0 or an errno.
int finish_connecting(const Descriptor& socket, Duration timeout, const std::stop_token& stop) {
    pollfd watched{.fd = socket.get(), .events = POLLOUT};
    int error = ETIMEDOUT;
    if (socklen_t length = sizeof error;
        wait_for([&] { return poll(&watched, 1, 50) > 0; }, timeout, stop, 0ms)) {
        getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &length);
    }
    return error;
}

Descriptor dial(const SshAddress& to, Duration timeout, const std::stop_token& stop) {
    const AddressList found = tcp_addresses(to.host, to.port);
    int error = 0;
    for (const addrinfo* address = found.get(); address != nullptr; address = address->ai_next) {
        Descriptor socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
        error = socket && connect(socket.get(), address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
        error = error == EINPROGRESS ? finish_connecting(socket, timeout, stop) : error;
        if (error == 0) {
            // Nagle's algorithm would add 40 ms to each command.
            set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
            // A host that has vanished is noticed within 15 s, however long its command may take.
            set_socket_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
            set_socket_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 5);
            set_socket_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 5);
            set_socket_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, 15'000);
            return socket;
        }
    }
    throw std::system_error(error, std::generic_category(), "cannot connect");
}

LIBSSH2_SESSION* new_session() {
    static const int initialised = libssh2_init(0);
    LIBSSH2_SESSION* const session = initialised == 0 ? libssh2_session_init() : nullptr;
    if (session == nullptr) {
        throw std::runtime_error("cannot start libssh2");
    }
    return session;
}

// OpenSSH's own format keeps the key's type in the clear, even under a passphrase.
bool is_rsa_key(const std::string& pem) {
    Strings lines = split(pem, '\n');
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("-----"); });
    constexpr std::string_view rsa_object_id = "\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01";
    const std::string bytes = from_base64(join(lines, ""));
    return pem.find("BEGIN RSA") != std::string::npos || bytes.find("ssh-rsa") != std::string::npos ||
           bytes.find(rsa_object_id) != std::string::npos;
}

[[noreturn]] void report_refusal(const SshLogin& login, std::string_view keys, bool rsa) {
    const std::string advice =
        rsa && lacks_rsa()
            ? fmt::format("{}; use OpenSSH (see ssh.client), or an ed25519 or ECDSA key", rsa_trouble)
            : "is the public key in that user's authorized_keys?";
    throw std::runtime_error(fmt::format("the host refuses {} for {}: {}", keys, login.address.user, advice));
}

// libssh2 gives the status 0 for a command that a signal ended. OpenSSH's client gives 255.
void note_ending(LIBSSH2_SESSION* session, LIBSSH2_CHANNEL* channel, CommandResult& result) {
    char* signal = nullptr;
    libssh2_channel_get_exit_signal(channel, &signal, nullptr, nullptr, nullptr, nullptr, nullptr);
    result.status = signal == nullptr ? libssh2_channel_get_exit_status(channel) : 255;
    if (signal != nullptr) {
        result.output += fmt::format("\nended by SIG{}", signal);
        libssh2_free(session, signal);
    }
}

}  // namespace

SshConnection::SshConnection(const SshLogin& login, const std::stop_token& stop)
    : socket_(dial(login.address, login.timeout, stop)), session_(new_session(), libssh2_session_free) {
    const std::stop_callback interrupt(stop, [this] { hang_up(); });
    libssh2_session_set_timeout(session_.get(), login.timeout.count());
    greet(login);
    login.key.empty() ? log_in_with_agent(login) : log_in_with_key(login);
}

// First, so that freeing the session cannot wait for a silent host.
SshConnection::~SshConnection() {
    hang_up();
}

void SshConnection::hang_up() const {
    shutdown(socket_.get(), SHUT_RDWR);
}

void SshConnection::fail(std::string_view doing) const {
    char* message = nullptr;
    libssh2_session_last_error(session_.get(), &message, nullptr, 0);
    throw std::runtime_error(fmt::format("cannot {}: {}", doing, message));
}

void SshConnection::greet(const SshLogin& login) {
    const KnownHosts known(session_.get(), login.known_hosts, login.address);
    const std::string algorithms = known.algorithms();
    libssh2_session_method_pref(session_.get(), LIBSSH2_METHOD_HOSTKEY, algorithms.c_str());
    const int error = libssh2_session_handshake(session_.get(), socket_.get());
    if (error == LIBSSH2_ERROR_KEX_FAILURE && algorithms.starts_with("rsa") && lacks_rsa()) {
        throw std::runtime_error(
            fmt::format("{} has only an RSA key for this host, and {}; add its ed25519 key",
                        login.known_hosts.string(), rsa_trouble));
    }
    if (error != 0) {
        fail(error == LIBSSH2_ERROR_KEX_FAILURE ? "agree on a cipher, or on a host key among " + algorithms
                                                : "greet the host");
    }
    known.verify();
}

void SshConnection::log_in_with_key(const SshLogin& login) {
    const std::string pem = read_file(login.key, 65536);
    const std::string& user = login.address.user;
    const int error = libssh2_userauth_publickey_frommemory(session_.get(), user.c_str(), user.size(),
                                                            nullptr, 0, pem.c_str(), pem.size(), "");
    if (error == LIBSSH2_ERROR_AUTHENTICATION_FAILED || error == LIBSSH2_ERROR_PUBLICKEY_UNVERIFIED) {
        report_refusal(login, "the key " + login.key.string(), is_rsa_key(pem));
    }
    if (error != 0) {
        fail(fmt::format(
            "log in with {} (it must be a private key; one with a passphrase goes into ssh-agent)",
            login.key.string()));
    }
}

void SshConnection::log_in_with_agent(const SshLogin& login) {
    const std::unique_ptr<LIBSSH2_AGENT, void (*)(LIBSSH2_AGENT*)> agent(libssh2_agent_init(session_.get()),
                                                                         libssh2_agent_free);
    if (libssh2_agent_connect(agent.get()) != 0 || libssh2_agent_list_identities(agent.get()) != 0) {
        throw std::runtime_error("ssh.key is not set, and no ssh-agent answers at SSH_AUTH_SOCK");
    }
    bool rsa = false;
    libssh2_agent_publickey* key = nullptr;
    while (libssh2_agent_get_identity(agent.get(), &key, key) == 0) {
        if (libssh2_agent_userauth(agent.get(), login.address.user.c_str(), key) == 0) {
            return;
        }
        const std::string_view blob(reinterpret_cast<const char*>(key->blob), key->blob_len);
        rsa = rsa || blob.find("ssh-rsa") != std::string_view::npos;
    }
    if (key == nullptr) {
        throw std::runtime_error("ssh.key is not set, and ssh-agent holds no key");
    }
    report_refusal(login, "every key in ssh-agent", rsa);
}

bool SshConnection::open_channel(Duration timeout) {
    libssh2_session_set_timeout(session_.get(), timeout.count());
    channel_ = libssh2_channel_open_session(session_.get());
    return channel_ != nullptr;
}

CommandResult SshConnection::run(const std::string& command, std::string_view input, Duration timeout,
                                 const std::stop_token& stop) {
    const std::stop_callback interrupt(stop, [this] { hang_up(); });
    const Instant deadline = Clock::now() + timeout;
    // libssh2's time-out starts anew with each call, and 0 would mean none.
    const auto in_time = [&] {
        libssh2_session_set_timeout(session_.get(), std::max(between(Clock::now(), deadline), 1ms).count());
        return channel_;
    };
    libssh2_channel_handle_extended_data2(channel_, LIBSSH2_CHANNEL_EXTENDED_DATA_MERGE);
    if (libssh2_channel_exec(in_time(), command.c_str()) != 0) {
        fail("start a command");
    }
    // A command that ends without reading says why in its output.
    for (ssize_t sent = 0; !input.empty() && sent >= 0; input.remove_prefix(std::max(sent, 0L))) {
        sent = libssh2_channel_write(in_time(), input.data(), input.size());
    }
    libssh2_channel_send_eof(in_time());

    CommandResult result;
    std::array<char, 32768> block;
    while (libssh2_channel_eof(channel_) == 0) {
        const ssize_t got = libssh2_channel_read(in_time(), block.data(), block.size());
        if (got < 0) {
            fail("read the reply");
        }
        if (result.output.append(block.data(), got).size() > longest_output || Clock::now() > deadline) {
            throw std::runtime_error("the host's output does not end");
        }
    }
    if (libssh2_channel_wait_closed(in_time()) != 0) {
        fail("see the command end");
    }
    note_ending(session_.get(), channel_, result);
    libssh2_channel_free(std::exchange(channel_, nullptr));
    return result;
}

}  // namespace failover
