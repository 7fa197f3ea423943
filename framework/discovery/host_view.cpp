#include <sstream>

#include <fmt/core.h>

#include <failover/discovery/host_view.hpp>
#include <machine-failover/protocol/address.hpp>

namespace failover {
namespace {

// It stands before each word, so that a word may hold spaces and a login script's greeting is no answer.
constexpr char word_mark = '\037';

constexpr const char* speech = R"sh(
    LC_ALL=C; PATH=$PATH:/usr/sbin:/sbin; export LC_ALL PATH
    say() { echo; printf '\037%s' "$@"; echo; }
    say_file() { echo; printf '\037%s\037' "$1"; tr '\0\n' '\037 ' <"$2"; echo; }
)sh";

constexpr const char* login_script = R"sh(
    set -- $SSH_CONNECTION
    say login "$(id -u)" "${3:-}"
    [ "$(id -u)" = 0 ] || ! sudo -n sh -c true 2>/dev/null </dev/null || say sudo
)sh";

constexpr const char* listeners_script = R"sh(
    sockets=$(cat /proc/net/tcp /proc/net/tcp6 2>/dev/null)
    echo "$sockets" | awk '$4 == "01" { sub(/:.*/, "", $2); sub(/:.*/, "", $3); print $2, $3 }' | sort -u |
        head -n 5000 | while read -r here there; do say link "$here" "$there"; done
    { echo "$sockets"; ls -l /proc/[0-9]*/fd /dev/null 2>/dev/null; } |
        awk '$4 == "0A" { open["socket:[" $10 "]"] = $2 }
             /^\/proc\// { split($0, part, "/") }
             $NF in open { print part[3], open[$NF] }' | sort -u | while read -r pid port; do
        if [ "$pid" != "${last:-}" ]; then
            say process "$pid" "$(awk '/^PPid:/ { print $2 }' "/proc/$pid/status")"
            say_file arguments "/proc/$pid/cmdline"
        fi
        last=$pid
        say port "$port"
    done
)sh";

constexpr const char* details_script = R"sh(
    cd "/proc/$pid" || exit
    say owner $(awk '/^[UG]id:/ { print $2 }' status)
    say groups $(sed -n 's/^Groups://p' status)
    say umask $(sed -n 's/^Umask://p' status)
    say limit $(awk '/^Max open files/ { print $4 }' limits)
    [ "$parent" -le 1 ] || say parent "$(cat "/proc/$parent/comm")"
    say program "$(readlink exe)"
    say directory "$(readlink cwd)"
    [ ! -f fd/1 ] || say output "$(readlink fd/1)"
    say_file environment environ
    ls -l fd | sed -n 's|^[^>]* -> /|/|p' | head -n 2000 | while read -r file; do say file "$file"; done
    unit=$(sed -n 's|^[0-9]*:\(name=systemd\)\{0,1\}:/system.slice/\(.*/\)\{0,1\}\([^/]*\.service\).*|\3|p' cgroup | head -n 1)
    if [ -n "$unit" ] && [ -d /run/systemd/system ]; then
        say unit "$unit" "$(systemctl show -p MainPID "$unit" | cut -d = -f 2)"
    fi
    find /run/ /var/run/ "$(readlink cwd)" -maxdepth 2 -name '*.pid' -type f 2>/dev/null | while read -r file; do
        noted=$(head -n 1 "$file" | tr -d ' \r')
        [ "$noted" != "$pid" ] || say pidfile "$file"
        # An init script may start it through a wrapper.
        for name in $scripts; do
            [ "$noted ${file##*/}" != "$parent $name.pid" ] || say pidfile "$file"
        done
    done
    cd /
    for name in $scripts; do
        ! timeout 20 "/etc/init.d/$name" status >/dev/null 2>&1 </dev/null || say script "/etc/init.d/$name"
    done
)sh";

// /proc/net/tcp writes each four bytes as a number of a little-endian host.
std::optional<network::Address> address_in(const std::string& hex) {
    std::vector<std::uint8_t> bytes(hex.size() / 2);
    for (std::size_t index = 0; index < bytes.size() && bytes.size() % 4 == 0; ++index) {
        bytes[index ^ 3U] =
            static_cast<std::uint8_t>(std::strtoul(hex.substr(2 * index, 2).c_str(), nullptr, 16));
    }
    return bytes.size() == 4 || bytes.size() == 16 ? std::optional(network::Address(bytes)) : std::nullopt;
}

std::string word(const Strings& words, std::size_t index) {
    return index < words.size() ? words[index] : "";
}

// Unlike split(), it keeps the words as they are, the empty ones too.
Strings marked_words(std::string_view line) {
    Strings words;
    for (const char letter : line) {
        if (letter == word_mark) {
            words.emplace_back();
        } else if (!words.empty()) {
            words.back() += letter;
        }
    }
    return words;
}

// The words after the first, without the empty one that a file in /proc ends in.
Strings rest_of(Strings words) {
    if (words.size() > 1 && words.back().empty()) {
        words.pop_back();
    }
    return {words.begin() + 1, words.end()};
}

}  // namespace

HostView::HostView(const Settings& settings, const SshAddress& address) : shell_(settings, address) {
    for (const Strings& words : ask(login_script)) {
        if (words[0] == "login") {
            is_root_ = word(words, 1) == "0";
            login_address_ = word(words, 2);
        }
        has_sudo_ = has_sudo_ || words[0] == "sudo";
    }
    read_listeners();
}

std::vector<Strings> HostView::ask(const std::string& script) {
    const CommandResult result =
        shell_.run(has_sudo_ ? "sudo -n sh" : "sh", speech + script + "\nsay end\n", 2min, {});
    std::vector<Strings> lines;
    std::istringstream output(result.output);
    for (std::string line; std::getline(output, line);) {
        if (line.starts_with(word_mark)) {
            lines.push_back(marked_words(line));
        }
    }
    if (lines.empty() || lines.back()[0] != "end") {
        throw std::runtime_error(printable("`sh` " + result.describe()));
    }
    return lines;
}

void HostView::read_listeners() {
    for (const Strings& words : ask(listeners_script)) {
        const std::string first = word(words, 1);
        const auto address = address_in(first.substr(0, first.find(':')));
        if (const auto remote = address_in(word(words, 2)); words[0] == "link" && address && remote) {
            links_.emplace(address->text(), remote->text());
        } else if (words[0] == "process") {
            listeners_.push_back(
                {parse_number<int>(first).value_or(0), parse_number<int>(word(words, 2)).value_or(0)});
        } else if (words[0] == "arguments" && !listeners_.empty()) {
            listeners_.back().arguments = rest_of(words);
        } else if (words[0] == "port" && address && !listeners_.empty()) {
            const auto port =
                static_cast<int>(std::strtoul(first.substr(first.find(':') + 1).c_str(), nullptr, 16));
            listeners_.back().sockets.emplace(port, first);
            Strings& addresses = listeners_.back().ports[port];
            if (address->is_unicast()) {
                addresses.push_back(address->text());
            }
        }
    }
}

ProcessDetails HostView::details(const Listener& process, const Strings& init_scripts) {
    ProcessDetails found;
    const std::map<std::string, std::string*> texts{
        {"program", &found.program},   {"directory", &found.directory}, {"output", &found.output},
        {"pidfile", &found.pidfile},   {"script", &found.init_script},  {"unit", &found.unit},
        {"owner", &found.user},        {"umask", &found.umask},         {"limit", &found.open_files_limit},
        {"parent", &found.parent_name}};
    for (const Strings& words : ask(fmt::format("pid={} parent={} scripts={}{}", process.pid, process.parent,
                                                shell_quote(join(init_scripts, " ")), details_script))) {
        if (texts.contains(words[0]) && texts.at(words[0])->empty()) {
            // The kernel adds this to a file that has been replaced, as by an upgrade.
            *texts.at(words[0]) = word(words, 1).substr(0, word(words, 1).rfind(" (deleted)"));
        }
        if (words[0] == "owner") {
            found.group = word(words, 2);
        } else if (words[0] == "groups") {
            found.other_groups = rest_of(words);
        } else if (words[0] == "unit") {
            found.is_main_process = word(words, 2) == std::to_string(process.pid);
        } else if (words[0] == "environment") {
            found.environment = rest_of(words);
        } else if (words[0] == "file") {
            found.open_files.push_back(word(words, 1));
        }
    }
    return found;
}

}  // namespace failover
