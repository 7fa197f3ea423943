#include <array>

#include <fmt/format.h>
#include <openssl/sha.h>

#include <failover/base/log.hpp>
#include <machine-failover/gateway/agent_copy.hpp>

namespace failover {
namespace {

constexpr const char* installed_name = "machine-failover";
constexpr std::string_view answer_mark = "machine-failover answers: ";
constexpr std::string_view refusal_mark = "machine-failover refuses: ";
constexpr Duration longest_copying = 10min;

// Root runs what lies there, so nobody else may own it.
constexpr const char* prelude = R"sh(
    answer() { printf '\nmachine-failover answers: %s\n' "$*"; exit 0; };
    refuse() { printf '\nmachine-failover refuses: %s\n' "$*"; exit 1; };
    if [ -z "$state" ] && [ "$(id -u)" = 0 ]; then state=/var/lib/machine-failover; fi;
    case $state in /*) ;; *) state=$HOME/${state:-.local/state/machine-failover} ;; esac;
    copies=$state/copies;
    for path in "$state" "$copies"; do
        [ -O "$path" ] || [ "$(stat -L -c %u "$path" 2>/dev/null || echo 0)" = 0 ] ||
            refuse "$path belongs to another user; set remote.state.dir";
    done;)sh";

// A copy gets its name only once it is whole, checked and seen to run.
constexpr const char* unpack = R"sh(
    umask 022;
    for tool in tar gzip sha256sum; do
        command -v $tool >/dev/null || refuse "the host has no $tool, which unpacking the agent needs";
    done;
    mkdir -p "$copies" && work=$(mktemp -d "$copies/part.XXXXXX") ||
        refuse "cannot make $copies; set remote.state.dir or ssh.sudo";
    trap 'rm -rf "$work"' EXIT; trap exit HUP PIPE TERM;
    if grep -F " $(stat -c %m "$work") " /proc/mounts | tail -n 1 | grep -q noexec; then
        refuse "$copies is mounted noexec; set remote.state.dir to a folder where programs may run";
    fi;
    cat >"$work/archive" || refuse "cannot write to $copies; is the disk full?";
    [ "$(sha256sum <"$work/archive")" = "$digest  -" ] || refuse "the archive arrived with another digest";
    mkdir "$work/tree" && tar -xzf "$work/archive" -C "$work/tree" --strip-components=1 --no-same-owner -m ||
        refuse "cannot unpack the agent in $copies; is the disk full?";
    said=$("$work/tree/bin/machine-failover" --version 2>&1) || refuse "the agent does not run in $copies: $said";
    "$copies/$name/bin/machine-failover" --version >/dev/null 2>&1 || rm -rf "$copies/$name";
    mv -T "$work/tree" "$copies/$name" 2>/dev/null;
    answer "$copies/$name/bin/machine-failover")sh";

std::string sha256_of(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

// A login script may print anything around it.
std::optional<std::string> marked_line(const std::string& output, std::string_view mark) {
    const std::size_t at = output.find(mark);
    if (at == std::string::npos) {
        return std::nullopt;
    }
    return output.substr(at + mark.size(), output.find('\n', at) - at - mark.size());
}

}  // namespace

bool AgentCopy::may_copy() const {
    return settings_.flag("remote.copy") && !settings_.given("remote.program");
}

std::string AgentCopy::program(const std::stop_token& stop) {
    const std::scoped_lock lock(mutex_);
    if (program_.empty()) {
        program_ = may_copy() ? choose(stop) : settings_.text("remote.program");
    }
    return program_;
}

bool AgentCopy::forget() {
    const std::scoped_lock lock(mutex_);
    program_.clear();
    return may_copy();
}

std::string AgentCopy::choose(const std::stop_token& stop) const {
    const CommandResult installed = shell_.run("machine-failover --version", "", longest_copying, stop);
    if (contains(split(installed.output, '\n'), "machine-failover " FAILOVER_VERSION)) {
        return installed_name;
    }
    try {
        return copy(stop);
    } catch (const std::runtime_error& error) {
        // A host whose sudo allows only the installed agent goes on with that.
        if (!installed.ok()) {
            throw std::runtime_error(
                fmt::format("machine-failover is not installed on the host, and cannot be copied there: {}",
                            error.what()));
        }
        log::warning("a host keeps its other version of machine-failover: {}", error.what());
        return installed_name;
    }
}

fs::path AgentCopy::archive_for(const std::string& architecture) const {
    const std::string name =
        fmt::format("machine-failover-{}-linux-{}.tar.gz", FAILOVER_VERSION, architecture);
    for (const fs::path& folder : {settings_.path("remote.archive.dir"),
                                   own_executable().parent_path().parent_path() / "lib/failover"}) {
        if (is_plain_name(architecture) && !folder.empty() && fs::exists(folder / name)) {
            return folder / name;
        }
    }
    throw std::runtime_error(
        fmt::format("the host's architecture is {}, and there is no {}; make it with `./dev package` on such "
                    "a machine, and "
                    "name its folder in remote.archive.dir",
                    printable(architecture), printable(name)));
}

std::string AgentCopy::copy(const std::stop_token& stop) const {
    const std::string archive =
        read_file(archive_for(ask("answer \"$(uname -m)\"", "", stop)), std::size_t{256} << 20);
    const std::string digest = sha256_of(archive);
    const std::string names = fmt::format("digest={}; name={}-{:.16};", digest, FAILOVER_VERSION, digest);
    const std::string there = ask(names + R"sh(program=$copies/$name/bin/machine-failover;
        "$program" --version >/dev/null 2>&1 && answer "$program"; answer)sh",
                                  "", stop);
    return there.empty() ? ask(names + unpack, archive, stop) : there;
}

bool AgentCopy::remove(const std::stop_token& stop) {
    const std::scoped_lock lock(mutex_);
    // Such a host may not allow sudo for anything else.
    if (!program_.starts_with('/') && settings_.flag("ssh.sudo") &&
        !shell_.run("sudo -n true", "", 1min, stop).ok()) {
        return false;
    }
    program_.clear();
    return ask(R"sh([ -d "$copies" ] || answer none; rm -rf "$copies" || refuse "cannot remove $copies";
                    rmdir "$state" 2>/dev/null; answer removed)sh",
               "", stop) == "removed";
}

std::string AgentCopy::ask(const std::string& script, std::string_view input,
                           const std::stop_token& stop) const {
    // One line, because the login shell may be csh.
    const std::string whole = fmt::format("state={}; {}", shell_quote(settings_.text("remote.state.dir")),
                                          join(split(prelude + script, '\n'), " "));
    const CommandResult result = shell_.run(
        fmt::format("{}sh -c {}", settings_.flag("ssh.sudo") ? "sudo -n " : "", shell_quote(whole)), input,
        longest_copying, stop);
    if (const auto answer = marked_line(result.output, answer_mark)) {
        return *answer;
    }
    const bool by_sudo = result.output.find("sudo") != std::string::npos;
    throw std::runtime_error(printable(
        marked_line(result.output, refusal_mark)
            .value_or((by_sudo ? "copying needs sudo for `sh` without a password; sudo " : "`sh` ") +
                      result.describe())));
}

}  // namespace failover
