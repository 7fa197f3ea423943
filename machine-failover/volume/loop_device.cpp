#include <fcntl.h>
#include <fmt/core.h>
#include <linux/loop.h>
#include <linux/major.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <failover/base/error.hpp>
#include <failover/base/time.hpp>
#include <machine-failover/volume/loop_device.hpp>

namespace failover {

LoopDevice attach_loop_device(const fs::path& image) {
    // The device shares this open file, and so holds the lock for as long as it is attached.
    const Descriptor file = open_file(image, O_RDWR);
    if (!wait_for([&] { return flock(file.get(), LOCK_EX | LOCK_NB) == 0; }, 5s, {}, 1ms)) {
        throw std::runtime_error(image.string() + " is still mounted, perhaps in another mount namespace");
    }
    loop_config config{.fd = static_cast<unsigned>(file.get())};
    config.info.lo_flags = LO_FLAGS_AUTOCLEAR;

    // Agents that start together are all offered the same free device unless they take turns.
    const Descriptor control = open_file("/dev/loop-control", O_RDWR);
    LoopDevice device;
    const auto claim = [&] {
        if (flock(control.get(), LOCK_EX | LOCK_NB) < 0) {
            return false;
        }
        const int number = check_errno(ioctl(control.get(), LOOP_CTL_GET_FREE), "no free loop device");
        device.path = fmt::format("/dev/loop{}", number);
        device.handle = open_file(device.path, O_RDWR);
        const int result = ioctl(device.handle.get(), LOOP_CONFIGURE, &config);
        const bool taken_by_another = result < 0 && errno == EBUSY;
        return !taken_by_another && check_errno(result, "cannot attach a loop device") == 0;
    };
    if (!wait_for(claim, 20s, {}, 1ms)) {
        throw std::runtime_error("no loop device became free");
    }
    return device;
}

bool is_loop_device_of(dev_t device, const fs::path& image) {
    struct stat file{};
    if (major(device) != LOOP_MAJOR || stat(image.c_str(), &file) < 0) {
        return false;
    }
    const fs::path name = fs::read_symlink(fmt::format("/sys/dev/block/{}:{}", major(device), minor(device)));
    loop_info64 info{};
    return ioctl(open_file("/dev" / name.filename(), O_RDONLY).get(), LOOP_GET_STATUS64, &info) == 0 &&
           info.lo_device == file.st_dev && info.lo_inode == file.st_ino;
}

}  // namespace failover
