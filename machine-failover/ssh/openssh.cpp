#include <fcntl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <machine-failover/ssh/openssh.hpp>

namespace failover {
namespace {

constexpr int own_failure = 255;

Descriptor file_in_memory(std::string_view content) {
    Descriptor file(check_errno(memfd_create("ssh", MFD_CLOEXEC), "memfd_create"));
    check_errno(fchmod(file.get(), 0600), "fchmod");
    write_all(file.get(), content);
    lseek(file.get(), 0, SEEK_SET);
    return file;
}

// OpenSSH splits an option at spaces, and expands %.
std::string option_word(const fs::path& path) {
    std::string word = "\"";
    for (const char letter : path.string()) {
        word += letter == '%' ? "%" : letter == '"' || letter == '\\' ? "\\" : "";
        word += letter;
    }
    return word + '"';
}

// OpenSSH looks only in the home that the user database gives.
Strings known_hosts_of_home() {
    const char* const home = std::getenv("HOME");
    const passwd* const user = getpwuid(getuid());
    if (home == nullptr || (user != nullptr && fs::path(home) == user->pw_dir)) {
        return {};
    }
    return {"-oGlobalKnownHostsFile=/etc/ssh/ssh_known_hosts " +
            option_word(fs::path(home) / ".ssh/known_hosts")};
}

std::string explain_login(const std::string& output) {
    const auto says = [&](std::string_view words) { return output.find(words) != std::string::npos; };
    if (says("REVOKED HOST KEY")) {
        return "the host's key is revoked";
    }
    if (says("IDENTIFICATION HAS CHANGED")) {
        return "the host's key is not the one in known_hosts, so this may be another host";
    }
    const std::string said = printable(join(split(output, '\n'), " ")).substr(0, 600);
    if (says("Host key verification failed")) {
        return "the host is not in known_hosts: log in once with `ssh`, or set ssh.known.hosts. OpenSSH "
               "says: " +
               said;
    }
    if (says("Permission denied (")) {
        return "the host refuses the login: is the public key in that user's authorized_keys? A key with a "
               "passphrase goes into ssh-agent, and ssh.key must be a private key. OpenSSH says: " +
               said;
    }
    if (says("connect to host ")) {
        const std::size_t cause = said.find(": ", said.find("connect to host ")) + 2;
        return fmt::format("cannot connect: {} ({})", said.substr(cause), said.substr(0, cause - 2));
    }
    return said.empty() ? "the connection was lost" : said;
}

}  // namespace

bool wants_openssh(const Settings& settings) {
    if (settings.text("ssh.client") != "auto") {
        return settings.text("ssh.client") == "openssh";
    }
    return find_program("ssh").has_value();
}

OpenSsh::OpenSsh(const Settings& settings, SshAddress address)
    : socket_folder_(open_file(sockets_.path(), O_PATH)),
      address_(std::move(address)),
      key_(settings.path("ssh.key")) {
    if (!find_program("ssh")) {
        throw InputError("this needs OpenSSH's `ssh`; install the package openssh-client");
    }
    options_ = settings.given("ssh.known.hosts")
                   ? Strings{"-oUserKnownHostsFile=" +
                                 option_word(acceptable(settings.path("ssh.known.hosts"), false)),
                             "-oGlobalKnownHostsFile=/dev/null"}
                   : known_hosts_of_home();
    options_.insert(options_.end(),
                    {"-T", "-x", "-oBatchMode=yes", "-oLogLevel=ERROR", "-oStrictHostKeyChecking=yes",
                     "-oNoHostAuthenticationForLocalhost=no", "-oUpdateHostKeys=no",
                     // What the user's configuration does for a person's login would break a command, or be
                     // done for each.
                     "-oRemoteCommand=none", "-oPermitLocalCommand=no", "-oClearAllForwardings=yes",
                     "-oControlMaster=auto", "-oControlPersist=60",
                     fmt::format("-oControlPath=/proc/{}/fd/{}/s", getpid(), socket_folder_.get()),
                     // A host that has vanished is noticed within 15 s, however long its command may take.
                     "-oServerAliveInterval=5", "-oServerAliveCountMax=2",
                     fmt::format("-oConnectTimeout={}", settings.duration("ssh.login.timeout") / 1s)});
    if (settings.given("ssh.config")) {
        options_.push_back("-F" + settings.path("ssh.config").string());
    }
    if (!key_.empty()) {
        options_.insert(options_.end(),
                        {"-oIdentityFile=" + option_word(acceptable(key_, true)), "-oIdentitiesOnly=yes"});
    }
    if (const fs::path certificate = key_.string() + "-cert.pub"; !key_.empty() && fs::exists(certificate)) {
        options_.push_back("-oCertificateFile=" + option_word(certificate));
    }
    if (!address_.user.empty()) {
        options_.push_back("-l" + address_.user);
    }
    if (address_.has_port) {
        options_.push_back(fmt::format("-p{}", address_.port));
    }
}

fs::path OpenSsh::acceptable(const fs::path& file, bool is_secret) {
    if (access(file.c_str(), R_OK) != 0) {
        return file;
    }
    const std::string text = read_file(file, std::size_t{256} << 20);
    std::string clean = text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
    std::erase(clean, '\r');
    clean += clean.ends_with('\n') ? "" : "\n";
    const bool is_open =
        (fs::status(file).permissions() & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none;
    if (clean == text && !(is_secret && is_open)) {
        return file;
    }
    const Descriptor& copy = copies_.emplace_back(file_in_memory(clean));
    return fmt::format("/proc/{}/fd/{}", getpid(), copy.get());
}

OpenSsh::~OpenSsh() {
    try {
        if (fs::exists(sockets_ / "s")) {
            run_command(command({"-Oexit"}, ""), 3s);
        }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the connection ends by itself
    }
}

Command OpenSsh::command(const Strings& first, const std::string& line) const {
    // A jump host's `ssh` gets none of the options, and must not ask anybody either.
    Command ssh{.argv = {"ssh"}, .environment = {{"SSH_ASKPASS_REQUIRE", "never"}}};
    ssh.argv.insert(ssh.argv.end(), first.begin(), first.end());
    ssh.argv.insert(ssh.argv.end(), options_.begin(), options_.end());
    ssh.argv.insert(ssh.argv.end(), {"--", address_.host, line});
    return ssh;
}

CommandResult OpenSsh::run(const std::string& line, std::string_view input, Duration timeout,
                           const std::stop_token& stop) {
    if (!key_.empty()) {
        check_errno(access(key_.c_str(), R_OK), "cannot read " + key_.string());
    }
    const Descriptor file = file_in_memory(input);
    Command ssh = command({}, line);
    ssh.input = file.get();
    // The connection through a jump host is a child that must stay.
    CommandResult result = run_command(ssh, timeout, stop, true);
    if (result.status != own_failure) {
        return result;
    }
    // For a shared connection, OpenSSH discards what a jump host's `ssh` says.
    if (result.output.find("UNKNOWN port") != std::string::npos ||
        result.output.find("exchange_identification") != std::string::npos) {
        const CommandResult again = run_command(command({"-oControlPath=none"}, "true"), timeout, stop);
        result = again.status == own_failure ? again : result;
    }
    throw std::runtime_error(explain_login(result.output));
}

}  // namespace failover
