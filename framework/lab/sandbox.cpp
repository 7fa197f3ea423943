#include <array>
#include <csignal>
#include <cstring>

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/privileges.hpp>
#include <failover/lab/sandbox.hpp>

namespace failover {
namespace {

constexpr std::array private_directories{"/run", "/dev/shm"};

void require_permission(bool granted, std::string_view what) {
    if (!granted) {
        throw InputError(
            fmt::format("a lab cannot {} here: {}. Run it as root, or allow user namespaces: set the sysctl "
                        "user.max_user_namespaces above 0, and where they exist "
                        "kernel.unprivileged_userns_clone to 1 and "
                        "kernel.apparmor_restrict_unprivileged_userns to 0. A container needs --privileged.",
                        what, std::strerror(errno)));
    }
}

[[noreturn]] void exit_like(int wait_status) {
    _exit(WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status));
}

void mount_private_directories() {
    require_permission(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                           mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0,
                       "mount /proc");
    for (const char* const directory : private_directories) {
        check_errno(mount("tmpfs", directory, "tmpfs", MS_NOSUID | MS_NODEV, "mode=1777"), directory);
    }
    fs::create_directory(lab_root);
}

// The lab's pid 1. It only reaps, so nothing that the campaign does can keep it from ending the lab.
[[noreturn]] void reap_until_done(pid_t campaign, int lifeline, const sigset_t& child_signal) {
    std::array<pollfd, 2> watched{
        {{.fd = lifeline}, {.fd = signalfd(-1, &child_signal, 0), .events = POLLIN}}};
    while (poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents == 0) {
        signalfd_siginfo signal{};
        if (read(watched[1].fd, &signal, sizeof signal) < 0) {
            break;
        }
        int status = 0;
        for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == campaign) {
                exit_like(status);
            }
        }
    }
    _exit(128 + SIGHUP);
}

}  // namespace

void require_visible_in_lab(const fs::path& path) {
    const std::string real = fs::weakly_canonical(fs::absolute(path)).string() + '/';
    for (const std::string directory : private_directories) {
        if (real.starts_with(directory + '/')) {
            throw InputError(
                fmt::format("{}: a lab has a {} of its own; use another place", path.string(), directory));
        }
    }
}

void enter_sandbox(int lifeline) {
    require_permission(geteuid() == 0 || enter_user_namespace(0), "make a user namespace");
    require_permission(unshare(CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWPID) == 0,
                       "make its namespaces");
    if (const pid_t reaper = check_errno(fork(), "fork"); reaper > 0) {
        int status = 0;
        TEMP_FAILURE_RETRY(waitpid(reaper, &status, 0));
        exit_like(status);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    mount_private_directories();
    // No proxy can be reached from in here, and a client that tried would never reach a node.
    for (const char* const name :
         {"http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}) {
        unsetenv(name);
    }
    // So that a service finds the programs that come with failover, built or installed.
    const char* const path = getenv("PATH");
    const fs::path own_programs = own_executable().parent_path();
    setenv("PATH",
           fmt::format("{}:{}", path == nullptr ? "/usr/bin:/bin" : path, own_programs.string()).c_str(), 1);
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &child_signal, nullptr);
    if (const pid_t campaign = check_errno(fork(), "fork"); campaign > 0) {
        reap_until_done(campaign, lifeline, child_signal);
    }
}

}  // namespace failover
