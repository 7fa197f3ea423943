#include <array>
#include <csignal>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <failover/base/error.hpp>
#include <failover/containers/line_stream.hpp>

namespace failover {

LineStream::LineStream(Command command) {
    std::array<int, 2> ends{};
    check_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
    socket_ = Descriptor(ends[0]);
    const Descriptor far_end(ends[1]);
    command.input = command.output = far_end.get();
    command.errors = errors_.fd();
    child_.emplace(command);
}

bool LineStream::send(const std::string& line) const {
    const std::string bytes = line + '\n';
    return ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT) ==
           std::ssize(bytes);
}

std::optional<std::string> LineStream::read(Duration timeout, const std::stop_token& stop) {
    const Instant deadline = Clock::now() + timeout;
    std::array<char, 65536> block;
    while (!contains(unread_, '\n')) {
        if (ended_ || stop.stop_requested() || Clock::now() >= deadline) {
            return std::nullopt;
        }
        if (pollfd watched{.fd = socket_.get(), .events = POLLIN}; poll(&watched, 1, 100) > 0) {
            const ssize_t got = recv(socket_.get(), block.data(), block.size(), 0);
            ended_ = got <= 0;
            unread_.append(block.data(), std::max<ssize_t>(got, 0));
        }
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
}

std::string LineStream::complaint() const {
    const Strings lines = split(errors_.text(), '\n');
    return lines.empty() ? "it gave no reason" : lines.back();
}

Command tied_to_thread(Command command) {
    command.before_exec = [] { return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0; };
    return command;
}

}  // namespace failover
