#include <array>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/subprocess.hpp>
#include <machine-failover/host/detached.hpp>

namespace failover {
namespace {

bool become_orphan() {
    const pid_t child = _Fork();
    if (child > 0) {
        _exit(0);
    }
    return child == 0;
}

// What arrives before the end of the stream or the deadline.
std::string read_until_closed(int fd, Instant deadline) {
    std::string text;
    std::array<char, 4096> block;
    for (pollfd watched{.fd = fd, .events = POLLIN}; Clock::now() < deadline;) {
        if (poll(&watched, 1, 100) > 0) {
            const ssize_t got = read(fd, block.data(), block.size());
            if (got <= 0) {
                break;
            }
            text.append(block.data(), got);
        }
    }
    return text;
}

}  // namespace

Json start_detached(const std::string& command, const Json& input, Duration timeout) {
    Pipe to_child = make_pipe();
    Pipe from_child = make_pipe();
    Subprocess launcher({.argv = {own_executable(), command},
                         .directory = "/",
                         .input = to_child.read.get(),
                         .output = from_child.write.get(),
                         .before_exec = become_orphan});
    launcher.detach();
    waitpid(launcher.pid(), nullptr, 0);
    to_child.read.close();
    from_child.write.close();

    write_all(to_child.write.get(), to_text(input));
    to_child.write.close();
    const Json report =
        Json::parse(read_until_closed(from_child.read.get(), Clock::now() + timeout), nullptr, false);
    if (!report.contains("ready")) {
        throw std::runtime_error(report.contains("error")
                                     ? report["error"].get<std::string>()
                                     : fmt::format("the {} process died or did not get ready within {}",
                                                   command, format_duration(timeout)));
    }
    return report["ready"];
}

int run_detached(const std::function<void(const Json&, const ReportReady&)>& body) {
    const auto report = [](const Json& message) {
        const std::string text = to_text(message);
        // The starter may have died, which is no reason to stop.
        std::ignore = write(STDOUT_FILENO, text.data(), text.size());
        dup2(open_file("/dev/null", O_WRONLY).get(), STDOUT_FILENO);
    };
    try {
        body(parse_json(read_until_closed(STDIN_FILENO, Clock::now() + 60s), "standard input"),
             [&](const Json& value) { report({{"ready", value}}); });
        return 0;
    } catch (const std::exception& error) {
        report({{"error", error.what()}});
        return 4;
    }
}

}  // namespace failover
