// What a plugin includes.
#pragma once

#include <failover/core/plugin_entry.hpp>
#include <failover/core/registry.hpp>

namespace failover {

inline Setting plugins_setting() {
    return {"plugins", SettingType::list, "", "Shared libraries that add components."};
}

// The files that `plugins` names. It is read apart from the other keys, since plugins declare some of those.
std::vector<fs::path> plugin_files(const Config& config);

}  // namespace failover
