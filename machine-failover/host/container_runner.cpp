#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <machine-failover/host/container_runner.hpp>

namespace failover {

ContainerRunner::ContainerRunner(const ServiceScripts& scripts)
    : root_link_(fs::path(scripts.start.state_file).replace_extension("root")) {}

// The link follows the container through its restarts, so a path below it stays good while a fault lasts.
ProcessSighting ContainerRunner::find() const {
    ProcessSighting sighting;
    try {
        sighting.processes = container_processes();
        sighting.reason = sighting.processes.empty() ? "it has just ended" : "";
    } catch (const InputError& error) {
        sighting.reason = error.what();
    }
    std::error_code absent;
    if (sighting.processes.empty()) {
        fs::remove(root_link_, absent);
    } else if (const fs::path root = fmt::format("/proc/{}/root", sighting.processes.front().pid);
               fs::read_symlink(root_link_, absent) != root) {
        const fs::path draft = fmt::format("{}.{}", root_link_.string(), gettid());
        fs::create_symlink(root, draft);
        fs::rename(draft, root_link_);
    }
    return sighting;
}

fs::path ContainerRunner::container_root() const {
    find();
    return root_link_;
}

}  // namespace failover
