#include <set>

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <failover/base/pinned_inputs.hpp>
#include <failover/core/plugin.hpp>
#include <failover/run/plugins.hpp>

namespace failover {
namespace {

// The version is read from the file, since loading a plugin of another version may crash, or fail on some
// missing symbol.
void require_own_version(const fs::path& file) {
    constexpr std::size_t largest_plugin = std::size_t{256} << 20;
    constexpr std::size_t longest_version = 60;
    constexpr std::string_view mark = FAILOVER_PLUGIN_MARK;
    const std::string bytes = read_file(file, largest_plugin);
    const std::size_t at = bytes.find(mark);
    if (at == std::string::npos) {
        throw InputError("it is not a plugin: it has no FAILOVER_PLUGIN");
    }
    const std::size_t first = at + mark.size();
    const std::string version =
        bytes.substr(first, std::min(bytes.find('\0', first) - first, longest_version));
    if (version != FAILOVER_PLUGIN_VERSION) {
        throw InputError(fmt::format("it was built for failover {}, and this is {}; build it again",
                                     printable(version), FAILOVER_PLUGIN_VERSION));
    }
}

void load_library(Registry& registry, const fs::path& file) {
    void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const entry = library != nullptr ? dlsym(library, "failover_register_plugin") : nullptr;
    if (entry == nullptr) {
        throw InputError(dlerror());
    }
    reinterpret_cast<void (*)(Registry&)>(entry)(registry);
}

// A key or a component's name that begins with the system's name asks for it, as `system` itself does.
const GivenValue* request_for(const std::string& system, const Config& config) {
    for (const auto& [key, value] : config.properties()) {
        const bool names_components = contains(
            Strings{"system", "action.provider", "data.validator", "cluster.checker", "external.tool"}, key);
        const Strings names =
            names_components ? split(lower(config.expand(value.text, value.origin))) : Strings();
        const auto is_its_own = [&](const std::string& name) {
            return key == "system" ? name == system : name.starts_with(system);
        };
        if (key.starts_with(system + '.') || std::ranges::any_of(names, is_its_own)) {
            return &value;
        }
    }
    return nullptr;
}

void load_system(Registry& registry, const BuiltInSystem& system) {
    if (system.module.empty()) {
        throw InputError("it is not part of this build; `./dev build` adds it");
    }
    // The descriptor stays open, because the loader would take a later library at the same path for this one.
    const int file = check_errno(memfd_create(std::string(system.name).c_str(), MFD_CLOEXEC), "memfd_create");
    write_all(file, system.module);
    load_library(registry, fmt::format("/proc/self/fd/{}", file));
}

}  // namespace

void load_systems(Registry& registry, const std::vector<BuiltInSystem>& systems, const Config& config,
                  bool required) {
    for (const BuiltInSystem& system : systems) {
        try {
            load_system(registry, system);
        } catch (const InputError& error) {
            const std::string name(system.name);
            const std::string remedy = system.module.empty() ? ", and installs " : "; install the package ";
            const std::string reason =
                error.what() + (system.packages.empty() ? "" : remedy + std::string(system.packages));
            if (const GivenValue* const request = required ? request_for(name, config) : nullptr) {
                request->origin.reject(fmt::format("the system {} cannot be loaded: {}", name, reason));
            }
            registry.systems.add(
                {.name = name,
                 .help = "Cannot be loaded: " + reason,
                 .settings = {{.name = name + ".*", .help = "The keys of a system that cannot be loaded."}}});
        }
    }
}

void load_plugins(Registry& registry, const Config& config) {
    std::set<fs::path> loaded;
    for (const fs::path& file : plugin_files(config)) {
        try {
            if (loaded.insert(file).second) {
                require_own_version(as_saved(file));
                load_library(registry, as_saved(file));
            }
        } catch (const std::exception& error) {
            config.properties().at("plugins").origin.reject(
                fmt::format("plugin {}: {}", file.string(), error.what()));
        }
    }
}

}  // namespace failover
