// The file that action.file.name names.
#pragma once

#include <failover/base/config.hpp>

namespace failover {

// It is a configuration of its own, and sees the campaign's `var.` keys.
inline Config load_action_file(const Config& campaign, const Settings& settings) {
    Strings inherited;
    for (const auto& [name, value] : campaign.properties()) {
        if (name.starts_with("var.")) {
            inherited.push_back(name + "=" + campaign.expand_but_secrets(value.text, value.origin));
        }
    }
    return Config::load(settings.path("action.file.name"), inherited);
}

}  // namespace failover
