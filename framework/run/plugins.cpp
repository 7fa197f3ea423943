#include <set>

#include <dlfcn.h>
#include <fmt/core.h>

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

void load_plugin(Registry& registry, const fs::path& file) {
    require_own_version(file);
    void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const entry = library != nullptr ? dlsym(library, "failover_register_plugin") : nullptr;
    if (entry == nullptr) {
        throw InputError(dlerror());
    }
    reinterpret_cast<void (*)(Registry&)>(entry)(registry);
}

struct BuiltInSystem {
    std::string_view name;
    std::string_view packages;  // Debian's, that hold its client library
};

// A key or a component's name that begins with the system's name asks for it, as `system` itself does.
const GivenValue* request_for(const BuiltInSystem& system, const Config& config) {
    for (const auto& [key, value] : config.properties()) {
        const bool names_component = contains(
            Strings{"system", "action.provider", "data.validator", "cluster.checker", "external.tool"}, key);
        if (key.starts_with(std::string(system.name) + '.') ||
            (names_component && std::ranges::any_of(split(lower(config.expand(value.text, value.origin))),
                                                    [&](const std::string& name) {
                                                        return key == "system"
                                                                   ? name == system.name
                                                                   : name.starts_with(system.name);
                                                    }))) {
            return &value;
        }
    }
    return nullptr;
}

}  // namespace

void load_systems(Registry& registry, const Config& config) {
    const fs::path folder = own_executable().parent_path().parent_path() / "lib/failover/systems";
    for (const BuiltInSystem& system : std::initializer_list<BuiltInSystem>{FAILOVER_SYSTEMS}) {
        const fs::path file = folder / fmt::format("{}.so", system.name);
        try {
            load_plugin(registry, file);
        } catch (const InputError& error) {
            if (const GivenValue* const request = request_for(system, config)) {
                const std::string remedy =
                    !fs::exists(file)         ? fmt::format("it is not built; run `./dev build`{}",
                                                    system.packages.empty()
                                                                ? ""
                                                                : fmt::format(", which installs {}", system.packages))
                            : system.packages.empty() ? "install failover again"
                                              : fmt::format("install the package {}", system.packages);
                request->origin.reject(fmt::format("the system {} cannot be loaded: {} ({})", system.name,
                                                   remedy, error.what()));
            }
        }
    }
}

void load_plugins(Registry& registry, const Config& config) {
    std::set<fs::path> loaded;
    for (const fs::path& file : plugin_files(config)) {
        try {
            if (loaded.insert(file).second) {
                load_plugin(registry, as_saved(file));
            }
        } catch (const std::exception& error) {
            config.properties().at("plugins").origin.reject(
                fmt::format("plugin {}: {}", file.string(), error.what()));
        }
    }
}

}  // namespace failover
