#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/privileges.hpp>
#include <failover/base/subprocess.hpp>
#include <machine-failover/volume/loop_device.hpp>
#include <machine-failover/volume/volume.hpp>

namespace failover {
namespace {

// EXT4_IOC_SHUTDOWN and EXT4_GOING_FLAGS_NOLOGFLUSH, which Debian 12's kernel headers lack.
constexpr unsigned long ext4_shutdown = _IOR('X', 125, std::uint32_t);
constexpr std::uint32_t without_flushing = 2;

constexpr unsigned long volume_mount_flags = MS_NOSUID | MS_NODEV | MS_NOATIME;

dev_t device_of(const fs::path& path) {
    struct stat status{};
    check_errno(stat(path.c_str(), &status), path.string());
    return status.st_dev;
}

bool is_tmpfs_mount(const fs::path& dir) {
    struct statfs filesystem{};
    check_errno(statfs(dir.c_str(), &filesystem), dir.string());
    return filesystem.f_type == TMPFS_MAGIC && device_of(dir) != device_of(dir / "..");
}

bool is_shut_down(const fs::path& dir) {
    const Descriptor file(open(dir.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
    return !file && (errno == EIO || errno == EROFS);
}

std::optional<std::string> why_no_loop_device() {
    if (!is_real_root()) {
        return "only the machine's real root may use a loop device";
    }
    if (access("/dev/loop-control", W_OK) < 0) {
        return "there is no /dev/loop-control";
    }
    if (!find_program("mkfs.ext4")) {
        return "mkfs.ext4 is not installed";
    }
    return std::nullopt;
}

}  // namespace

Declarations Volume::settings() {
    return {
        {.name = "volume.dir",
         .type = SettingType::path,
         .help = "An empty directory where the agent mounts a filesystem of this node's own"},
        {.name = "volume.size",
         .type = SettingType::bytes,
         .fallback = "512m",
         .help = "The size of that filesystem; it takes space only as it is written",
         .min = 16 << 20,
         .max = 64LL << 30},
    };
}

std::optional<Volume> Volume::configured(const Settings& settings, const fs::path& state_dir) {
    if (!settings.given("volume.dir")) {
        return std::nullopt;
    }
    const fs::path dir = fs::weakly_canonical(settings.path("volume.dir"));
    if (*fs::weakly_canonical(state_dir).lexically_relative(dir).begin() != "..") {
        settings.reject("volume.dir", "state.dir must be outside the volume");
    }
    return Volume(dir, state_dir / "volume.img", settings.bytes("volume.size"));
}

Volume::Volume(fs::path dir, fs::path image, std::int64_t size)
    : dir_(std::move(dir)), image_(std::move(image)), size_(size) {}

void Volume::mount() const {
    fs::create_directories(dir_);
    if (is_on_own_loop_device()) {
        if (is_shut_down(dir_)) {
            unmount();
            mount_image();
        }
    } else if (is_tmpfs_mount(dir_)) {
        return;
    } else if (!fs::is_empty(dir_)) {
        throw InputError(
            fmt::format("volume.dir {} is not empty; a volume would hide its files", dir_.string()));
    } else if (why_no_loop_device()) {
        const std::string options = fmt::format("size={},mode=755", size_);
        check_errno(::mount("failover", dir_.c_str(), "tmpfs", volume_mount_flags, options.c_str()),
                    "cannot mount the volume, which takes root or a user namespace");
    } else {
        if (!fs::exists(image_)) {
            format_image();
        }
        mount_image();
    }
}

std::optional<std::string> Volume::why_always_durable() const {
    if (is_on_own_loop_device()) {
        return std::nullopt;
    }
    return "the volume is a tmpfs, which cannot tell synced writes from others: " +
           why_no_loop_device().value_or("it was mounted before the agent started");
}

void Volume::lose_unsynced_writes() const {
    // The device is checked through the very descriptor that takes the order, so no other can be hit.
    Descriptor root = open_file(dir_, O_RDONLY | O_DIRECTORY);
    if (!is_loop_device_of(device_of(fmt::format("/proc/self/fd/{}", root.get())), image_)) {
        throw std::runtime_error(dir_.string() + " is not the agent's own volume");
    }
    check_errno(ioctl(root.get(), ext4_shutdown, &without_flushing), "cannot shut the volume down");
    if (fsync(root.get()) == 0) {
        throw std::runtime_error("the volume still takes writes after it was shut down");
    }
    root.close();
    unmount();
    mount_image();
}

bool Volume::is_on_own_loop_device() const {
    return is_loop_device_of(device_of(dir_), image_);
}

void Volume::format_image() const {
    const fs::path draft = image_.string() + ".new";
    fs::create_directories(image_.parent_path());
    write_file(draft, "", 0600);
    fs::resize_file(draft, size_);
    // A sparse file reads as zeros already. No blocks are kept for root, so full means full for everybody.
    const CommandResult result =
        run_command({.argv = {"mkfs.ext4", "-q", "-b", "4096", "-m", "0", "-O", "^resize_inode", "-E",
                              "lazy_itable_init=1,lazy_journal_init=1,nodiscard", draft}},
                    60s);
    if (!result.ok()) {
        throw std::runtime_error("mkfs.ext4 " + result.describe());
    }
    fs::rename(draft, image_);
}

void Volume::mount_image() const {
    const LoopDevice device = attach_loop_device(image_);
    check_errno(::mount(device.path.c_str(), dir_.c_str(), "ext4", volume_mount_flags, "noinit_itable"),
                "cannot mount the volume");
}

void Volume::unmount() const {
    if (!wait_for([&] { return umount2(dir_.c_str(), UMOUNT_NOFOLLOW) == 0; }, 10s, {}, 2ms)) {
        throw std::runtime_error(fmt::format("cannot unmount {}: a process still uses it", dir_.string()));
    }
}

}  // namespace failover
