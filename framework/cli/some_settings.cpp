#include "some_settings.hpp"

#include <failover/run/setup.hpp>

#include "commands.hpp"

namespace failover {

Settings settings_under(const Config& config, const Strings& prefixes) {
    const Declarations known = all_settings(registry_for({}, {}));
    GivenValues values;
    for (const auto& [key, value] : config.properties()) {
        if (std::ranges::any_of(prefixes,
                                [&](const std::string& prefix) { return key.starts_with(prefix); })) {
            values[key] = {config.expand(value.text, value.origin), value.origin, value.text};
        } else if (find_setting(known, key) == nullptr && !key.starts_with("var.") &&
                   !config.properties().contains("plugins")) {
            value.origin.reject(unknown_name("key", key, names_of(known)));
        }
    }
    return {known, values, "key"};
}

}  // namespace failover
