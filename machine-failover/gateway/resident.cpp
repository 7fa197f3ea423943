#include <array>
#include <csignal>
#include <future>
#include <iostream>
#include <list>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/interruption.hpp>
#include <failover/base/subprocess.hpp>
#include <machine-failover/agent/watchdog.hpp>
#include <machine-failover/gateway/relay.hpp>
#include <machine-failover/gateway/resident.hpp>
#include <machine-failover/protocol/container.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {
namespace {

// The container is the agent's alone, so every campaign meets the same ledger and the same claim.
constexpr const char* resident_node = "container";

fs::path resident_home() {
    return fs::temp_directory_path() / "machine-failover";
}

// Calls bind() or connect() with the resident's address.
int at_resident_socket(int (*call)(int, const sockaddr*, socklen_t), const Descriptor& socket) {
    sockaddr_un address{.sun_family = AF_UNIX};
    (resident_home() / "socket").native().copy(address.sun_path, sizeof address.sun_path - 1);
    return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

Descriptor local_socket() {
    return Descriptor(check_errno(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
}

bool reap_and_see_if_any_child_lives() {
    pid_t reaped = 0;
    while ((reaped = waitpid(-1, nullptr, WNOHANG)) > 0) {
    }
    return reaped == 0;
}

// Returns false at the end of the stream.
bool pass_on(int from, int to) {
    std::array<char, 65536> block;
    const ssize_t got = read(from, block.data(), block.size());
    write_all(to, {block.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0))});
    return got > 0;
}

AgentReply answer_streamed(const Families& families, const Element& file, const Json& line) {
    const auto ask = [&](const std::string& method, const std::string& path, const std::string& body) {
        return answer_relayed(families, {.node = resident_node,
                                         .state_dir = resident_home(),
                                         .file = file,
                                         .request = {method, path, body, "a campaign"}});
    };
    if (line.at("method") == "DELETE" && line.at("path") == "/v1/copies") {
        AgentReply reply = refusal_to_remove([&](const std::string& path) { return ask("GET", path, ""); });
        reply.body["removed"] = reply.status == 200;
        return reply;
    }
    return ask(line.at("method"), line.at("path"), line.at("body").is_null() ? "" : to_text(line.at("body")));
}

}  // namespace

int resident_main(const Families& families, const Strings& arguments) {
    const Interruption interruption;
    const Duration most_idle = arguments.empty() ? Duration::max() : parse_duration(arguments[0]);
    check_errno(prctl(PR_SET_CHILD_SUBREAPER, 1), "cannot adopt orphans");
    fs::create_directories(resident_home());
    fs::permissions(resident_home(), fs::perms::owner_all);
    // An engine that restarts this container keeps its files, and the faults in them need their watchdog.
    if (const fs::path file = relay_file(resident_home(), resident_node); fs::exists(file)) {
        ensure_watchdog(Host(file, families));
    }
    fs::remove(resident_home() / "socket");
    const Descriptor listener = local_socket();
    check_errno(at_resident_socket(bind, listener), "bind");
    check_errno(listen(listener.get(), SOMAXCONN), "listen");

    Instant last_busy = Clock::now();
    while (!interruption.token().stop_requested() && since(last_busy) < most_idle) {
        if (pollfd caller{.fd = listener.get(), .events = POLLIN}; poll(&caller, 1, 200) > 0) {
            const Descriptor stream(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
            Subprocess({.argv = {own_executable(), "stream"},
                        .input = stream.get(),
                        .output = stream.get(),
                        .errors = STDERR_FILENO})
                .detach();
        }
        if (reap_and_see_if_any_child_lives()) {
            last_busy = Clock::now();
        }
    }
    return 0;
}

int connect_main(const Families& /*families*/, const Strings& /*arguments*/) {
    const Descriptor resident = local_socket();
    if (!wait_for([&] { return at_resident_socket(connect, resident) == 0; }, 10s)) {
        throw std::runtime_error("no resident agent runs in this container");
    }
    std::array<pollfd, 2> ends{
        {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = resident.get(), .events = POLLIN}}};
    for (bool open = true; open && poll(ends.data(), ends.size(), -1) > 0;) {
        open = (ends[0].revents == 0 || pass_on(STDIN_FILENO, resident.get())) &&
               (ends[1].revents == 0 || pass_on(resident.get(), STDOUT_FILENO));
    }
    return 0;
}

int stream_main(const Families& families, const Strings& /*arguments*/) {
    std::mutex output;
    const auto say = [&](const Json& message) {
        const std::scoped_lock lock(output);
        // A request is carried out to its end even if its sender has gone.
        std::cout << to_text(message) << '\n' << std::flush;
    };
    say({{"format", agent_stream_format}, {"version", FAILOVER_VERSION}});
    std::cin.tie(nullptr);
    std::string line;
    if (!std::getline(std::cin, line)) {
        return 0;
    }
    const Element file = parse_json(line, "the agent's file");
    const auto answer = [&](const Json& request) {
        const AgentReply reply = answer_streamed(families, file, request);
        say({{"id", request.at("id")}, {"status", reply.status}, {"body", reply.body}});
        if (reply.body.value("removed", false)) {
            // The reply needs a moment to leave the container.
            sleep_for(200ms);
            kill(getppid(), SIGTERM);
        }
    };
    std::list<std::future<void>> answers;
    while (std::getline(std::cin, line)) {
        answers.remove_if([](const auto& done) { return done.wait_for(0s) == std::future_status::ready; });
        answers.push_back(std::async(std::launch::async, answer, parse_json(line, "a request")));
    }
    return 0;
}

}  // namespace failover
