#include <array>

#include <fmt/core.h>
#include <regex.h>

#include <failover/discovery/recognition.hpp>

namespace failover {

// std::regex overflows the stack on a JVM's command line.
std::optional<std::string> match(const std::string& pattern, const std::string& text) {
    regex_t compiled{};
    if (pattern.empty() || regcomp(&compiled, pattern.c_str(), REG_EXTENDED) != 0) {
        return std::nullopt;
    }
    std::vector<regmatch_t> groups(compiled.re_nsub + 1);
    const bool found = regexec(&compiled, text.c_str(), groups.size(), groups.data(), 0) == 0;
    regfree(&compiled);
    const regmatch_t last = groups.back();
    return found ? std::optional(last.rm_so < 0 ? "" : text.substr(last.rm_so, last.rm_eo - last.rm_so))
                 : std::nullopt;
}

namespace {

// A unit that only happens to have started the process. Faults on it would hit much else.
bool is_a_starter(const std::string& unit) {
    return match(
               "^(sshd?|crond?|atd|rc-local|supervisord?|docker|containerd|salt-minion|cloud-final|puppet|"
               "google-startup-scripts|runit|monit|amazon-ssm-agent|getty|serial-getty)[.@]",
               unit)
        .has_value();
}

// Prints the process that listens on `socket`. A command line would not do, since two servers may have the
// same.
std::string command_that_finds(const std::string& socket) {
    return fmt::format(
        R"sh(find /proc/[0-9]*/fd -lname "socket:?$(awk '$2 == "{}" && $4 == "0A" {{ print $10; exit }}' /proc/net/tcp*)?" )sh"
        "2>/dev/null | cut -d/ -f3 | sort -n | head -n 1",
        printable(socket));
}

class Recognition {
public:
    Recognition(const Settings& signature, const Listener& process, ProcessDetails details,
                bool is_own_process)
        : signature_(signature),
          process_(process),
          details_(std::move(details)),
          is_own_process_(is_own_process) {
        found_.element = {"service", {{"name", signature.text("name")}}};
    }

    FoundService describe() {
        choose_port();
        choose_directory();
        choose_control();
        return found_;
    }

private:
    void set(const std::string& attribute, const std::string& value) {
        found_.element.attributes[attribute] = escape_expansion(value);
    }

    void set_start(const std::string& script) {
        found_.element.children.push_back({.name = "start", .text = escape_expansion(script)});
    }

    void choose_port() {
        const auto said = match(signature_.text("port.pattern"),
                                join(process_.arguments, " ") + ' ' + join(details_.environment, " "));
        const std::array candidates{parse_number<int>(said.value_or("")).value_or(0),
                                    static_cast<int>(signature_.integer("port"))};
        const auto* const open =
            std::ranges::find_if(candidates, [&](int port) { return process_.ports.contains(port); });
        found_.port = open != candidates.end() ? *open : process_.ports.begin()->first;
        found_.addresses = process_.ports.at(found_.port);
        if (open == candidates.end() && process_.ports.size() > 1) {
            found_.guesses.push_back(fmt::format("port {} is merely the lowest of the {} that it has open",
                                                 found_.port, process_.ports.size()));
        }
    }

    void choose_directory() {
        std::string directory = signature_.flag("works.in.data") ? details_.directory : "";
        for (const std::string& file : details_.open_files) {
            directory = match(signature_.text("data.pattern"), file).value_or(directory);
        }
        if (directory.size() > 1) {
            set("dir", directory);
        } else if (signature_.flag("works.in.data") || signature_.given("data.pattern")) {
            found_.guesses.emplace_back("its data was not found; disk faults need dir=");
        }
    }

    void choose_control() {
        if (!details_.unit.empty() && !is_a_starter(details_.unit)) {
            set("unit", details_.unit);
            if (!details_.is_main_process) {
                found_.guesses.push_back(details_.unit +
                                         " holds it, but not as its main process; faults hit the whole unit");
            }
        } else if (!details_.init_script.empty() && !details_.pidfile.empty()) {
            set("pidfile", details_.pidfile);
            set_start(shell_quote(details_.init_script) + " start");
            found_.guesses.push_back(details_.init_script +
                                     " says that it runs, and so is taken to have started it");
        } else {
            describe_bare_process();
        }
    }

    void describe_bare_process() {
        set("pid.command", command_that_finds(process_.sockets.at(found_.port)));
        if (!details_.parent_name.empty()) {
            found_.guesses.push_back(fmt::format(
                "its parent is {}; if that starts it again, add supervised=\"true\" and remove any <start>",
                details_.parent_name));
        }
        if (signature_.flag("retitles")) {
            found_.guesses.emplace_back(
                "no unit or init script runs it, and it hides its command line; write a "
                "<start>, without which it cannot be killed or stopped");
            return;
        }
        set_start(repeated_start());
        found_.guesses.emplace_back(
            "no unit or init script runs it, so <start> repeats its present command line, user, "
            "and the variables that it is known to read");
    }

    std::string repeated_start() {
        Strings words{"cd", shell_quote(details_.directory), "|| exit;"};
        if (!details_.umask.empty()) {
            words.push_back(fmt::format("umask {};", shell_quote(details_.umask)));
        }
        words.push_back(fmt::format("ulimit -n {}; exec", shell_quote(details_.open_files_limit)));
        if (!is_own_process_) {
            words.push_back(fmt::format(
                "setpriv --reuid={} --regid={} {}", shell_quote(details_.user), shell_quote(details_.group),
                details_.other_groups.empty() ? "--clear-groups"
                                              : shell_quote("--groups=" + join(details_.other_groups, ","))));
        }
        words.emplace_back("env");
        add_variables(words);
        Strings arguments = process_.arguments;
        arguments[0] = details_.program;
        // Such a server has left the directory from which a relative path counted.
        const std::string option = signature_.text("data.option");
        for (std::size_t index = 1; index < arguments.size() && !option.empty(); ++index) {
            if (arguments[index - 1] == option && !arguments[index].starts_with('/')) {
                arguments[index] = details_.directory;
            }
        }
        std::ranges::transform(arguments, std::back_inserter(words), shell_quote);
        if (!details_.output.empty()) {
            words.push_back(fmt::format(">>{} 2>&1", shell_quote(details_.output)));
        }
        return join(words, " ");
    }

    void add_variables(Strings& words) {
        for (const std::string& variable : details_.environment) {
            const std::string name = variable.substr(0, variable.find('='));
            if (!match(signature_.text("variables"), name) &&
                !match("^(GO[A-Z]+|JAVA_.*|MALLOC_.*|LD_LIBRARY_PATH|LANG|LC_.*|TZ|HOME|PATH)$", name)) {
                continue;
            }
            if (name == signature_.text("data.variable") && !variable.starts_with(name + "=/")) {
                words.push_back(shell_quote(name + '=' + details_.directory));
            } else if (match("PASS|SECRET|AUTH_TOKEN", name)) {
                found_.guesses.push_back(fmt::format("<start> leaves out {}, which may be a secret", name));
            } else {
                words.push_back(shell_quote(variable));
            }
        }
    }

    const Settings& signature_;
    const Listener& process_;
    ProcessDetails details_;
    bool is_own_process_;  // the login is not root, and so starts it as the user that it has
    FoundService found_;
};

}  // namespace

Declarations signature_attributes() {
    using enum SettingType;
    return {{.name = "name", .type = name, .required = true},
            {.name = "process", .required = true},
            {"optional", boolean, "false"},
            {"port", integer},
            {"port.pattern"},
            {"data.pattern"},
            {"works.in.data", boolean, "false"},
            {"data.option"},
            {"data.variable"},
            {"init.scripts", list},
            {"variables"},
            {"retitles", boolean, "false"}};
}

std::optional<FoundService> recognise(const Settings& signature, HostView& host) {
    std::vector<Listener> fitting;
    std::ranges::copy_if(host.listeners(), std::back_inserter(fitting), [&](const Listener& process) {
        return !process.ports.empty() && match(signature.text("process"), join(process.arguments, " "));
    });
    // A child that has inherited the socket is part of the same server.
    std::erase_if(fitting, [all = fitting](const Listener& process) {
        return std::ranges::find(all, process.parent, &Listener::pid) != all.end();
    });
    if (fitting.empty()) {
        return std::nullopt;
    }
    const Listener& chosen = *std::ranges::min_element(fitting, {}, [&](const Listener& process) {
        return std::pair(!process.ports.contains(static_cast<int>(signature.integer("port"))),
                         process.ports.begin()->first);
    });
    FoundService found = Recognition(signature, chosen, host.details(chosen, signature.list("init.scripts")),
                                     !host.is_root() && !host.has_sudo())
                             .describe();
    if (fitting.size() > 1) {
        found.guesses.push_back(fmt::format("{} such servers run there, and the one on port {} was taken",
                                            fitting.size(), found.port));
    }
    return found;
}

}  // namespace failover
