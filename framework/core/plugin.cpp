#include <failover/core/plugin.hpp>

namespace failover {

std::vector<fs::path> plugin_files(const Config& config) {
    std::vector<fs::path> files;
    if (const auto given = config.properties().find("plugins"); given != config.properties().end()) {
        const Origin& origin = given->second.origin;
        for (const std::string& name : split(config.expand(given->second.text, origin))) {
            files.push_back((origin.directory() / name).lexically_normal());
        }
    }
    return files;
}

}  // namespace failover
