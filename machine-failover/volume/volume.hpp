// A small filesystem of the node's own, which faults may fill or cut off without harming the host. It lives
// in the kernel alone, so it outlasts the agent and ends with its mount namespace. A Volume is a plain value;
// calls that change one mount must not overlap.
#pragma once

#include <optional>

#include <failover/base/settings.hpp>

namespace failover {

class Volume {
public:
    static Declarations settings();
    // Nothing if `volume.dir` is not set.
    static std::optional<Volume> configured(const Settings& settings, const fs::path& state_dir);

    const fs::path& dir() const { return dir_; }

    // Leaves the volume mounted and working, whatever an earlier process left half done: ext4 on a loop
    // device where that is allowed, and otherwise tmpfs. Throws InputError if the directory is in other use.
    void mount() const;

    // Why lose_unsynced_writes() cannot work, or nothing.
    std::optional<std::string> why_always_durable() const;
    // Stops all writing to the device at once, as a power cut would, and mounts what had reached it.
    // Throws if a process keeps a file of the volume open.
    void lose_unsynced_writes() const;

private:
    Volume(fs::path dir, fs::path image, std::int64_t size);

    bool is_on_own_loop_device() const;
    void format_image() const;
    void mount_image() const;
    void unmount() const;

    fs::path dir_;
    fs::path image_;
    std::int64_t size_;
};

}  // namespace failover
