#include <csignal>

#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/privileges.hpp>
#include <failover/base/proc.hpp>
#include <tests/machine-failover/support/isolation.hpp>

namespace failover {
namespace {

bool isolated = false;

// Returns in the child. The parent reaps whatever ends, and exits as the child does.
void continue_in_child() {
    const pid_t child = check_errno(fork(), "fork");
    if (child == 0) {
        return;
    }
    int status = 0;
    while (check_errno(TEMP_FAILURE_RETRY(wait(&status)), "wait") != child) {
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

}  // namespace

void enter_private_namespaces() {
    if (isolated) {
        return;
    }
    std::fflush(nullptr);
    if (geteuid() != 0) {
        check_errno(enter_user_namespace(0) ? 0 : -1, "cannot make a user namespace");
    }
    check_errno(unshare(CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS), "unshare");
    continue_in_child();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    check_errno(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "cannot make mounts private");
    check_errno(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr),
                "cannot mount /proc");
    continue_in_child();
    std::signal(SIGPIPE, SIG_IGN);
    isolated = true;
}

void end_other_private_processes() {
    if (!isolated) {
        throw std::logic_error("not in private namespaces");
    }
    const auto none_left = [] {
        int killed = 0;
        for (const ProcessId& process : all_processes()) {
            killed += process.pid != 1 && process.pid != getpid() && send_signal(process, SIGKILL) ? 1 : 0;
        }
        return killed == 0;
    };
    wait_for(none_left, 10s);
}

}  // namespace failover
