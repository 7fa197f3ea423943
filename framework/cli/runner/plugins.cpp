#include <set>

#include <dlfcn.h>
#include <fmt/core.h>

#include <failover/base/pinned_inputs.hpp>
#include <failover/core/plugin.hpp>
#include <failover/runner/plugins.hpp>

namespace failover {
namespace {

// Read from the file, since loading a plugin of another version may crash, or fail on some missing symbol.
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

}  // namespace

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
