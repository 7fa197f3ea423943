#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/privileges.hpp>
#include <machine-failover/faults/resource/service_clock.hpp>

namespace failover {
namespace {

fs::path shim_path() {
    return own_executable().parent_path().parent_path() / "lib/failover/libfailover-clock.so";
}

std::ifstream open_proc_file(const ProcessId& process, std::string_view name) {
    return std::ifstream(fmt::format("/proc/{}/{}", process.pid, name), std::ios::binary);
}

// Reads one entry at a time, since the allocator would keep a buffer for the whole file in each thread.
bool has_entry_with(std::ifstream file, char separator, std::string_view text) {
    for (std::string entry; std::getline(file, entry, separator);) {
        if (entry.find(text) != std::string::npos) {
            return true;
        }
    }
    return false;
}

// The program itself, and not a script that started it.
ProcessId principal_of(const Processes& processes) {
    const auto found = std::ranges::find_if(processes, [](const ProcessId& process) {
        return !contains(Strings{"sh", "dash", "bash"}, process_name(process));
    });
    return found == processes.end() ? processes.front() : *found;
}

// Such a process may not have the clock file mapped, though it preloads the shim.
bool is_starting_or_exiting(const ProcessId& process) {
    return is_exiting(process) ||
           (process_age(process) < 2s &&
            has_entry_with(open_proc_file(process, "environ"), '\0', clock_file_variable));
}

// Both the name of the dynamic loader and Go's build note are in the first pages of an executable.
std::string why_shim_is_bypassed(const ProcessId& process) {
    using namespace std::string_view_literals;
    std::string start(8192, '\0');
    start.resize(open_proc_file(process, "exe").read(start.data(), std::ssize(start)).gcount());
    if (start.find("\4\0\0\0Go\0\0"sv) != std::string::npos) {
        return process_name(process) + " is a Go program, which reads the clock without the C library";
    }
    if (!start.empty() && start.find("/ld-") == std::string::npos) {
        return process_name(process) + " is statically linked, so the clock shim cannot be loaded into it";
    }
    return {};
}

template <typename Value>
void write_clock_bytes(const Descriptor& file, std::size_t offset, const Value& value) {
    check_errno(pwrite(file.get(), &value, sizeof value, static_cast<off_t>(offset)),
                "cannot write the clock file");
}

}  // namespace

Declarations ServiceClock::attributes() {
    return {{.name = "clock.file",
             .type = SettingType::path,
             .help = "For ClockSkew: the FAILOVER_CLOCK_FILE of a service that preloads the clock shim."},
            {.name = "clock.preload",
             .type = SettingType::boolean,
             .fallback = "true",
             .help = "Whether the agent preloads the clock shim into a service that it runs itself."}};
}

ServiceClock::ServiceClock(const Host& host, const HostService& service)
    : service_(service), file_(service.attributes().path("clock.file")) {
    if (file_.empty() && is_preloaded()) {
        file_ = host.state_dir() / (service.name() + ".clock");
    }
}

bool ServiceClock::is_preloaded() const {
    return service_.kind() == ServiceKind::managed && service_.attributes().flag("clock.preload");
}

bool ServiceClock::exists() const {
    return !file_.empty() && fs::exists(fs::symlink_status(file_));
}

void ServiceClock::create() const {
    if (exists()) {
        open();
    } else if (!file_.empty()) {
        struct stat folder{};
        if (stat(file_.parent_path().c_str(), &folder) < 0) {
            service_.attributes().reject("clock.file", "its directory does not exist");
        }
        const Descriptor file = open_file(file_, O_WRONLY | O_CREAT | O_EXCL, 0600);
        write_clock_bytes(file, 0, ClockFile{});
        // The service must be able to write it.
        if (is_preloaded()) {
            give_to_unprivileged(file_);
        } else if (is_real_root()) {
            check_errno(fchown(file.get(), folder.st_uid, folder.st_gid), "chown");
        }
    }
}

void ServiceClock::preload(Environment& environment) const {
    if (!is_preloaded() || !obstacle().empty()) {
        return;
    }
    const char* const inherited = std::getenv("LD_PRELOAD");
    std::string& libraries = environment.try_emplace("LD_PRELOAD", inherited ? inherited : "").first->second;
    libraries += (libraries.empty() ? "" : ":") + shim_path().string();
    environment[clock_file_variable] = file_;
}

std::string ServiceClock::obstacle() const {
    if (file_.empty()) {
        return "the service must preload the clock shim and declare its clock.file";
    }
    if (is_preloaded() && !fs::exists(shim_path())) {
        return shim_path().string() + " is not installed";
    }
    if (is_preloaded() && shim_path().string().find_first_of(" :") != std::string::npos) {
        return "LD_PRELOAD cannot name a path with a space or colon: " + shim_path().string();
    }
    const Processes processes = service_.processes();
    if (processes.empty()) {
        return {};
    }
    const ProcessId principal = principal_of(processes);
    std::string reason = why_shim_is_bypassed(principal);
    if (reason.empty() && !is_preloaded() &&
        !has_entry_with(open_proc_file(principal, "maps"), '\n', file_.filename().string()) &&
        !is_starting_or_exiting(principal)) {
        reason = fmt::format("the service has not mapped {}; start it with LD_PRELOAD={} and {} set",
                             file_.string(), shim_path().string(), clock_file_variable);
    }
    return reason;
}

Descriptor ServiceClock::open() const {
    // The service may own the directory, and must not be able to steer these writes into another file.
    Descriptor file(::open(file_.c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    struct stat status{};
    ClockFile content{.format = 0};
    if (fstat(file.get(), &status) < 0 || status.st_size != sizeof content ||
        pread(file.get(), &content, sizeof content, 0) < 0 || content.format != ClockFile::current_format) {
        throw InputError(file_.string() + " is not a clock file that the agent can use");
    }
    return file;
}

void ServiceClock::set_offset(Duration offset) const {
    const Descriptor file = open();
    write_clock_bytes(file, offsetof(ClockFile, offset_ms), offset.count());
    write_clock_bytes(file, offsetof(ClockFile, served_ms), std::numeric_limits<std::int64_t>::min());
}

ClockFile ServiceClock::read() const {
    ClockFile content;
    check_errno(pread(open().get(), &content, sizeof content, 0), "cannot read the clock file");
    return content;
}

}  // namespace failover
