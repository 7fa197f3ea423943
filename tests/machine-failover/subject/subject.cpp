// A service for faults to act on: `subject SOCKET [idle|fragile|delegating|blocked]`. It opens the file
// `data` in its working directory once, then carries out each one-word datagram and answers with what
// happened. An idle one never reads the wall clock unasked, and a fragile one exits when a write fails. In
// the last two, another thread answers while the first sleeps, or waits uninterruptibly.
#include <array>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include <fcntl.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using namespace std::chrono_literals;
using std::chrono::system_clock;
using Requests = std::map<std::string, std::function<std::string()>>;

std::string outcome(long result) {
    return result < 0 ? strerrorname_np(errno) : "ok";
}

std::string try_open(const std::string& path, int flags) {
    const int file = open(path.c_str(), flags, 0644);
    return outcome(file < 0 ? file : close(file));
}

std::string append_block(int file) {
    const std::string block(8192, 'x');
    return outcome(write(file, block.data(), block.size()));
}

Requests file_requests(int data, int elsewhere) {
    return {
        {"write", [=] { return append_block(data); }},
        {"write-elsewhere", [=] { return append_block(elsewhere); }},
        {"sync", [=] { return outcome(fsync(data)); }},
        {"first-byte",
         [=] {
             unsigned char byte = 0;
             const ssize_t got = pread(data, &byte, 1, 0);
             return got < 0 ? outcome(got) : got == 0 ? "nothing" : std::to_string(byte);
         }},
        {"create", [] { return try_open("new", O_WRONLY | O_CREAT); }},
        {"open-to-read", [] { return try_open("data", O_RDONLY); }},
        {"rename", [] { return outcome(rename("data", "data")); }},
        {"delete", [] { return outcome(unlink("new")); }},
        {"mkdir",
         [] { return outcome(mkdir((std::string(get_current_dir_name()) + "/dir/").c_str(), 0755)); }},
        {"write-in-thread",
         [=] {
             std::string result;
             std::thread([&] { result = append_block(data); }).join();
             return result;
         }},
        {"write-in-child",
         [=] {
             if (fork() == 0) {
                 _exit(write(data, "x", 1) < 0 ? errno : 0);
             }
             int status = 0;
             wait(&status);
             errno = WEXITSTATUS(status);
             return outcome(-errno);
         }},
        {"leave-child",
         [] {
             const pid_t child = fork();
             if (child == 0) {
                 _exit(pause());
             }
             return std::to_string(child);
         }},
    };
}

// Waits three times, for 50 ms each, until deadlines on the wall clock.
std::string wait_on_wall_clock() {
    const auto soon = [] {
        const auto deadline = (system_clock::now() + 50ms).time_since_epoch();
        return timespec{deadline / 1s, deadline % 1s / 1ns};
    };
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable().wait_until(lock, system_clock::now() + 50ms);
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    timespec deadline = soon();
    sem_timedwait(&semaphore, &deadline);
    deadline = soon();
    clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &deadline, nullptr);
    return "ok";
}

Requests time_requests() {
    return {
        {"clock_gettime", [] { return std::to_string(system_clock::now().time_since_epoch() / 1s); }},
        {"time", [] { return std::to_string(time(nullptr)); }},
        {"gettimeofday",
         [] {
             timeval now{};
             gettimeofday(&now, nullptr);
             return std::to_string(now.tv_sec);
         }},
        {"monotonic",
         [] { return std::to_string(std::chrono::steady_clock::now().time_since_epoch() / 1s); }},
        {"wait", wait_on_wall_clock},
        {"compute",
         [] {
             for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;) {
             }
             return "ok";
         }},
    };
}

[[noreturn]] void serve(int server, const Requests& requests, const std::string& manner) {
    for (std::array<char, 64> word{};; word.fill(0)) {
        sockaddr_un address{};
        socklen_t length = sizeof address;
        auto* const sender = reinterpret_cast<sockaddr*>(&address);
        recvfrom(server, word.data(), word.size() - 1, 0, sender, &length);
        const std::string answer = requests.at(word.data())();
        sendto(server, answer.data(), answer.size(), 0, sender, length);
        if (manner == "fragile" && answer.starts_with('E')) {
            _exit(1);
        }
    }
}

}  // namespace

int main(int count, char** arguments) {
    const std::string name = arguments[1];
    const std::string manner = count > 2 ? arguments[2] : "";
    const int data = open("data", O_RDWR | O_CREAT | O_APPEND, 0644);
    Requests requests = file_requests(data, open("/tmp", O_TMPFILE | O_WRONLY, 0600));
    requests.merge(time_requests());

    sockaddr_un address{.sun_family = AF_UNIX};
    name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    const int server = socket(AF_UNIX, SOCK_DGRAM, 0);
    if (data < 0 || bind(server, reinterpret_cast<sockaddr*>(&address), sizeof address) < 0) {
        return 2;
    }
    std::thread([&] {
        for (; manner != "idle"; std::this_thread::sleep_for(20ms)) {
            time(nullptr);
        }
    }).detach();
    if (manner == "delegating" || manner == "blocked") {
        std::thread([&] { serve(server, requests, manner); }).detach();
        if (manner == "blocked") {
            // The parent waits in state D, as it would for a disk, until its child ends.
            syscall(SYS_clone, CLONE_VFORK | SIGCHLD, nullptr, nullptr, nullptr, nullptr);
        }
        _exit(pause());
    }
    serve(server, requests, manner);
}
