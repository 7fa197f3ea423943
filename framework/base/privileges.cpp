#include <array>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/privileges.hpp>

namespace failover {
namespace {

bool write_proc_file(const char* path, std::string_view text) {
    const Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
    return file && write(file.get(), text.data(), text.size()) >= 0;
}

bool write_id_map(const char* path, uid_t inside, uid_t outside) {
    std::array<char, 32> line{};
    const auto written = fmt::format_to_n(line.data(), line.size(), "{} {} 1", inside, outside);
    return write_proc_file(path, {line.data(), written.size});
}

bool become_nobody_who_reads() {
    __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
    constexpr unsigned reading = 1U << CAP_DAC_READ_SEARCH;
    std::array<__user_cap_data_struct, 2> capabilities{{{reading, reading, reading}}};
    // Without NO_SETUID_FIXUP, access(2) would ignore the capability that open(2) honours.
    return prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) == 0 && syscall(SYS_setgroups, 0, nullptr) == 0 &&
           syscall(SYS_setresgid, nobody_id, nobody_id, nobody_id) == 0 &&
           syscall(SYS_setresuid, nobody_id, nobody_id, nobody_id) == 0 &&
           syscall(SYS_capset, &header, capabilities.data()) == 0 &&
           prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_READ_SEARCH, 0, 0) == 0;
}

}  // namespace

bool is_real_root() {
    // Only the first user namespace maps the whole range of ids.
    std::array<char, 64> map{};
    const Descriptor file(open("/proc/self/uid_map", O_RDONLY | O_CLOEXEC));
    return geteuid() == 0 && read(file.get(), map.data(), map.size() - 1) > 0 &&
           std::string_view(map.data()).find("4294967295") != std::string_view::npos;
}

bool enter_user_namespace(uid_t id) {
    const uid_t user = geteuid();
    const gid_t group = getegid();
    return unshare(CLONE_NEWUSER) == 0 && write_proc_file("/proc/self/setgroups", "deny") &&
           write_id_map("/proc/self/uid_map", id, user) && write_id_map("/proc/self/gid_map", id, group);
}

bool drop_privileges() {
    if (geteuid() != 0) {
        return true;
    }
    return is_real_root() ? become_nobody_who_reads() : enter_user_namespace(nobody_id);
}

void give_to_unprivileged(const fs::path& path) {
    if (is_real_root()) {
        check_errno(lchown(path.c_str(), nobody_id, nobody_id), "chown");
    }
}

}  // namespace failover
