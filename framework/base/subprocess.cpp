#include <array>
#include <csignal>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/privileges.hpp>
#include <failover/base/subprocess.hpp>

namespace failover {
namespace {

constexpr std::size_t captured_output_limit = std::size_t{1} << 20;

std::vector<char*> c_strings(Strings& strings) {
    std::vector<char*> pointers;
    for (std::string& text : strings) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

Strings child_environment(const std::map<std::string, std::string>& added) {
    Strings entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        if (!added.contains(text.substr(0, text.find('=')))) {
            entries.push_back(text);
        }
    }
    for (const auto& [name, value] : added) {
        entries.push_back(fmt::format("{}={}", name, value));
    }
    return entries;
}

// Between fork and exec: async-signal-safe calls only.
bool prepare_child(const Command& command, int null_device) {
    setsid();
    for (int number = 1; number < NSIG; ++number) {
        std::signal(number, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    if (!std::ranges::all_of(command.namespaces, [](int fd) { return setns(fd, 0) == 0; })) {
        return false;
    }
    // Copied out of the way first, since a source may itself be 0, 1 or 2.
    std::array streams{command.input, command.output, command.errors};
    for (int& fd : streams) {
        fd = fcntl(fd < 0 ? null_device : fd, F_DUPFD_CLOEXEC, 3);
    }
    for (int target = 0; target < 3; ++target) {
        if (dup2(streams[target], target) < 0) {
            return false;
        }
    }
    close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
    return (!command.before_exec || command.before_exec()) &&
           (command.directory.empty() || chdir(command.directory.c_str()) == 0) &&
           (!command.unprivileged || drop_privileges());
}

bool becomes_readable(int fd, Duration timeout) {
    pollfd watched{.fd = fd, .events = POLLIN};
    return TEMP_FAILURE_RETRY(poll(&watched, 1, static_cast<int>(std::min<Duration>(timeout, 24h).count()))) >
           0;
}

// Returns false at the end of the stream.
bool capture_some(int fd, std::string& output) {
    std::array<char, 65536> block;
    const ssize_t got = read(fd, block.data(), block.size());
    if (got > 0) {
        output.append(block.data(), got);
        output.erase(0, output.size() - std::min(output.size(), captured_output_limit));
    }
    return got > 0;
}

}  // namespace

Command shell_command(std::string script) {
    return {.argv = {"/bin/sh", "-c", std::move(script)}};
}

Subprocess::Subprocess(const Command& command) {
    Strings arguments = command.argv;
    Strings environment = child_environment(command.environment);
    const fs::path program = find_program(arguments.at(0)).value_or(arguments[0]);
    const std::vector<char*> argv = c_strings(arguments);
    const std::vector<char*> envp = c_strings(environment);
    const Descriptor null_device = open_file("/dev/null", O_RDWR);
    Pipe failure = make_pipe();

    pid_ = check_errno(fork(), "fork");
    int error = 0;
    if (pid_ == 0) {
        if (prepare_child(command, null_device.get())) {
            execve(program.c_str(), argv.data(), envp.data());
        }
        error = errno;
        _exit(write(failure.write.get(), &error, sizeof error) > 0 ? 127 : 126);
    }
    failure.write.close();
    handle_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
    if (!handle_) {
        error = errno;
    }
    if (!handle_ || TEMP_FAILURE_RETRY(read(failure.read.get(), &error, sizeof error)) > 0) {
        kill(pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
        throw std::system_error(error, std::generic_category(), "cannot start " + arguments[0]);
    }
}

Subprocess::~Subprocess() {
    if (handle_) {
        // The child is reaped only here, so its pid cannot have passed to another group.
        kill(-pid_, SIGKILL);
        wait(5s);
        waitpid(pid_, nullptr, WNOHANG);
    }
}

std::optional<int> Subprocess::wait(Duration timeout) {
    siginfo_t ending{};
    if (!becomes_readable(handle_.get(), timeout) || waitid(P_PID, pid_, &ending, WEXITED | WNOWAIT) < 0) {
        return std::nullopt;
    }
    return ending.si_code == CLD_EXITED ? ending.si_status : 128 + ending.si_status;
}

void Subprocess::signal(int number) {
    syscall(SYS_pidfd_send_signal, handle_.get(), number, nullptr, 0);
}

std::string CommandResult::describe() const {
    const std::string ending = status ? fmt::format("exited with status {}", *status) : "timed out";
    const std::string_view said = trim(output);
    return said.empty()
               ? ending
               : fmt::format("{}: {}", ending, said.substr(said.size() - std::min(said.size(), 2000UL)));
}

CommandResult run_command(Command command, Duration timeout, const std::stop_token& stop,
                          bool keep_children) {
    Pipe capture = make_pipe();
    for (int* stream : {&command.output, &command.errors}) {
        *stream = *stream < 0 ? capture.write.get() : *stream;
    }
    Subprocess child(command);
    capture.write.close();

    CommandResult result;
    bool open = true;
    const Instant deadline = Clock::now() + timeout;
    while (!result.status && Clock::now() < deadline && !stop.stop_requested()) {
        if (open && becomes_readable(capture.read.get(), 10ms)) {
            open = capture_some(capture.read.get(), result.output);
        }
        result.status = child.wait(open ? 0ms : 10ms);
    }
    // One read empties the pipe; a child left in the background may never close it.
    if (open && becomes_readable(capture.read.get(), 0ms)) {
        capture_some(capture.read.get(), result.output);
    }
    if (keep_children && result.status) {
        child.detach();
        waitpid(child.pid(), nullptr, 0);
    }
    return result;
}

std::optional<fs::path> find_program(std::string_view name) {
    const char* const path = std::getenv("PATH");
    const Strings folders =
        contains(name, '/')
            ? Strings{""}
            : split(fmt::format("{}:/usr/sbin:/sbin", path != nullptr ? path : "/usr/bin"), ':');
    for (const std::string& folder : folders) {
        fs::path candidate = fs::path(folder) / name;
        if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) {
            return candidate;
        }
    }
    return std::nullopt;
}

}  // namespace failover
