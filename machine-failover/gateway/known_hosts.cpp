#include <array>

#include <fmt/core.h>

#include <machine-failover/gateway/known_hosts.hpp>

namespace failover {
namespace {

// libssh2 knows no @revoked marker, so those keys are filed under a name that no host can have.
constexpr const char* revoked_host = "@revoked";

constexpr std::array<std::pair<int, const char*>, 5> host_key_algorithms{{
    {LIBSSH2_KNOWNHOST_KEY_ED25519, "ssh-ed25519"},
    {LIBSSH2_KNOWNHOST_KEY_ECDSA_256, "ecdsa-sha2-nistp256"},
    {LIBSSH2_KNOWNHOST_KEY_ECDSA_384, "ecdsa-sha2-nistp384"},
    {LIBSSH2_KNOWNHOST_KEY_ECDSA_521, "ecdsa-sha2-nistp521"},
    {LIBSSH2_KNOWNHOST_KEY_SSHRSA, "rsa-sha2-512,rsa-sha2-256,ssh-rsa"},
}};

}  // namespace

KnownHosts::KnownHosts(LIBSSH2_SESSION* session, fs::path file, SshAddress address)
    : session_(session),
      file_(std::move(file)),
      address_(std::move(address)),
      entries_(libssh2_knownhost_init(session), libssh2_knownhost_free) {
    std::string text = read_file(file_);
    text.erase(0, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    std::ranges::replace(text, '\t', ' ');
    // Line by line, because libssh2 gives up on a file at the first line that it does not understand.
    for (const std::string& line : split(text, '\n')) {
        Strings fields = split(line, ' ');
        if (fields.size() > 1 && fields[0] == revoked_host) {
            fields.erase(fields.begin() + 1);
        }
        // libssh2 takes a host field of one or two characters for a hashed one, and drops the line.
        if (fields[0].size() <= 2 && !fields[0].starts_with('#')) {
            fields[0] += ',' + fields[0];
        }
        const std::string entry = join(fields, " ");
        libssh2_knownhost_readline(entries_.get(), entry.c_str(), entry.size(),
                                   LIBSSH2_KNOWNHOST_FILE_OPENSSH);
    }
}

int KnownHosts::check(const std::string& host, std::string_view key, int key_type) const {
    return libssh2_knownhost_checkp(entries_.get(), host.c_str(), address_.port, key.data(), key.size(),
                                    LIBSSH2_KNOWNHOST_TYPE_PLAIN | LIBSSH2_KNOWNHOST_KEYENC_RAW | key_type,
                                    nullptr);
}

std::string KnownHosts::algorithms() const {
    Strings names;
    for (const auto& [key_type, name] : host_key_algorithms) {
        // Hashed entries cannot be listed by host, but a false key tells whether there is one.
        if (check(lower(address_.host), "no key", key_type) == LIBSSH2_KNOWNHOST_CHECK_MISMATCH) {
            names.emplace_back(name);
        }
    }
    if (names.empty()) {
        throw std::runtime_error(fmt::format(
            "the host is not in {}; add what `ssh-keyscan -p {} {}` prints, once you have checked it",
            file_.string(), address_.port, address_.host));
    }
    return join(names, ",");
}

void KnownHosts::verify() const {
    std::size_t length = 0;
    const char* const key = libssh2_session_hostkey(session_, &length, nullptr);
    if (check(revoked_host, {key, length}, 0) == LIBSSH2_KNOWNHOST_CHECK_MATCH) {
        throw std::runtime_error(fmt::format("the host's key is revoked in {}", file_.string()));
    }
    if (check(lower(address_.host), {key, length}, 0) != LIBSSH2_KNOWNHOST_CHECK_MATCH) {
        throw std::runtime_error(
            fmt::format("the host's key is not the one in {}: it was reinstalled, or another machine answers "
                        "in its place",
                        file_.string()));
    }
}

}  // namespace failover
