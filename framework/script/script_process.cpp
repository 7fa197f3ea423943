#include <array>
#include <cerrno>
#include <mutex>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <failover/base/capped_log.hpp>
#include <failover/base/pinned_inputs.hpp>
#include <failover/script/script_process.hpp>

namespace failover {
namespace {

constexpr std::size_t output_allowance = std::size_t{1} << 20;
constexpr std::size_t longest_logged_line = std::size_t{1} << 16;
constexpr std::size_t longest_tail = 2000;
constexpr std::int64_t largest_script_log = std::int64_t{4} << 20;

// Several processes share a log. One that cannot be written must not keep a heal command from running.
void log_script_output(const fs::path& log, const std::string& text) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    std::error_code ignored;
    fs::create_directory(log.parent_path(), ignored);
    append_to_log(log, text, largest_script_log, 0644);
}

}  // namespace

ScriptProcess::ScriptProcess(const Context& context, Script script, Manner manner)
    : script_(std::move(script)), manner_(manner), censor_(context.config) {
    Command command =
        shell_command(with_saved_programs(context.config.expand(script_.command, {}), script_.directory));
    command.directory = script_.directory;
    command.environment = script_.environment;
    command.environment["FAILOVER_SCRIPT_DIR"] = script_.directory;
    const char* const path = std::getenv("PATH");
    command.environment["PATH"] =
        fmt::format("{}:/usr/sbin:/sbin:{}", path != nullptr ? path : "/usr/bin", script_.directory.string());
    Pipe input = manner.listens ? make_pipe() : Pipe();
    Pipe output = manner.answers ? make_pipe() : Pipe();
    Pipe errors = make_pipe();
    command.input = input.read.get();
    command.output = (manner.answers ? output : errors).write.get();
    command.errors = errors.write.get();
    process_.emplace(command);
    input_ = std::move(input.write);
    output_ = std::move(output.read);
    errors_ = std::move(errors.read);
    if (input_) {
        fcntl(input_.get(), F_SETFL, O_NONBLOCK);
    }
}

ScriptProcess::~ScriptProcess() {
    log_lines(true);
}

bool ScriptProcess::send(const std::string& line) {
    const std::string bytes = line + '\n';
    return write(input_.get(), bytes.data(), bytes.size()) == std::ssize(bytes);
}

bool ScriptProcess::send(const std::string& line, Instant deadline) {
    const std::string bytes = line + '\n';
    for (std::string_view rest = bytes;;) {
        const ssize_t sent = write(input_.get(), rest.data(), rest.size());
        if (sent < 0 && errno != EAGAIN && errno != EINTR) {
            return false;
        }
        rest.remove_prefix(std::max<ssize_t>(sent, 0));
        if (rest.empty()) {
            return true;
        }
        // The script may be waiting for its own output to be read.
        if (!pump(Clock::now()) || Clock::now() >= deadline) {
            return false;
        }
        pollfd room{.fd = input_.get(), .events = POLLOUT};
        poll(&room, 1, 10);
    }
}

void ScriptProcess::log_lines(bool all) {
    const bool whole = all || unlogged_.size() > longest_logged_line;
    const std::size_t length = whole ? unlogged_.size() : unlogged_.rfind('\n') + 1;
    if (length == 0) {
        return;
    }
    const std::string text = censor_.censored_output(std::string_view(unlogged_).substr(0, length));
    unlogged_.erase(0, length);
    tail_ += text;
    tail_.erase(0, tail_.size() - std::min(tail_.size(), longest_tail));
    if (!script_.log.empty()) {
        log_script_output(script_.log, text);
    }
}

void ScriptProcess::take(Descriptor& from, std::string& into) {
    std::array<char, 65536> block;
    const ssize_t got = TEMP_FAILURE_RETRY(read(from.get(), block.data(), block.size()));
    if (got <= 0) {
        from.close();
        return;
    }
    into.append(block.data(), got);
    written_ += got;
}

// Returns false once the script has ended and its pipes have been emptied.
bool ScriptProcess::pump(Instant deadline) {
    if (status_) {
        return false;
    }
    const Duration pause =
        std::clamp<Duration>(std::chrono::ceil<Duration>(deadline - Clock::now()), 0ms, 10ms);
    const bool open = output_ || errors_;
    // Asked first, so that the read below is the last that is needed: one empties a pipe.
    status_ = process_->wait(open ? 0ms : pause);
    std::array<pollfd, 2> pipes{
        {{.fd = output_.get(), .events = POLLIN}, {.fd = errors_.get(), .events = POLLIN}}};
    poll(pipes.data(), pipes.size(), open && !status_ ? static_cast<int>(pause.count()) : 0);
    if (pipes[0].revents != 0) {
        take(output_, unread_);
    }
    if (pipes[1].revents != 0) {
        take(errors_, unlogged_);
    }
    log_lines(status_.has_value());
    if (written_ > output_allowance && !manner_.may_flood) {
        throw ScriptError(fmt::format("{} flooded its output with more than 1 MiB", script_.name));
    }
    return !status_;
}

std::optional<std::string> ScriptProcess::read_line(Instant deadline, const std::stop_token& stop) {
    for (bool more = true;;) {
        unread_.erase(0, unread_.find_first_not_of(" \t\r\n"));
        const std::size_t end = unread_.find('\n');
        if (end != std::string::npos || (status_ && !unread_.empty())) {
            std::string line(trim(std::string_view(unread_).substr(0, end)));
            unread_.erase(0, end);
            return line;
        }
        if (!more) {
            return std::nullopt;
        }
        // The last look begins after the deadline, in case it was this process that stood still.
        const bool due = Clock::now() >= deadline || stop.stop_requested();
        more = pump(deadline) && !due;
    }
}

std::optional<int> ScriptProcess::wait(Instant deadline, const std::stop_token& stop) {
    for (bool more = true; more;) {
        const bool due = Clock::now() >= deadline || stop.stop_requested();
        more = pump(deadline) && !due;
    }
    return status_;
}

void ScriptProcess::release() {
    process_->detach();
    waitpid(process_->pid(), nullptr, 0);
}

std::string ScriptProcess::describe(std::string_view what, Duration allowed) {
    constexpr std::size_t longest_quote = 300;
    log_lines(true);
    std::string text = status_
                           ? fmt::format("{} exited with status {}", script_.name, *status_)
                           : fmt::format("{} did not {} in {}", script_.name, what, format_duration(allowed));
    const Strings lines = split(said(), '\n');
    if (!lines.empty()) {
        text += ": " + lines.back().substr(0, longest_quote);
    }
    return text;
}

void ScriptProcess::reject(std::string_view line, std::string_view expected) const {
    throw ScriptError(fmt::format("{} answered '{}'; expected {}", script_.name,
                                  printable(censor_.censored_output(line).substr(0, 200)), expected));
}

}  // namespace failover
