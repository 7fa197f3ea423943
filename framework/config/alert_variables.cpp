#include <failover/config/alert_variables.hpp>

namespace failover {
namespace {

using Keys = std::set<std::string>;

// Adds the keys that `text` expands, and those that they do.
void add_keys_used(const Config& config, std::string_view text, Keys& used) {
    for (const std::string_view name : names_used_by(text)) {
        const auto found = config.properties().find(name);
        if (found != config.properties().end() && used.insert(found->first).second) {
            add_keys_used(config, found->second.text, used);
        }
    }
}

void add_keys_used(const Config& config, const Element& element, Keys& used) {
    add_keys_used(config, element.text, used);
    for (const auto& [name, text] : element.attributes) {
        add_keys_used(config, text, used);
    }
    for (const Element& child : element.children) {
        add_keys_used(config, child, used);
    }
}

}  // namespace

std::set<std::string> variables_of_alerts(const Config& config) {
    Keys of_alerts;
    for (const auto& [name, value] : config.properties()) {
        if (name.starts_with("alert.")) {
            add_keys_used(config, value.text, of_alerts);
        }
    }
    Keys needed;
    for (const auto& [name, value] : config.properties()) {
        if (!name.starts_with("alert.") && !(name.starts_with("var.") && of_alerts.contains(name))) {
            add_keys_used(config, value.text, needed);
        }
    }
    for (const Element& element : config.elements()) {
        add_keys_used(config, element, needed);
    }
    std::erase_if(of_alerts, [&](const std::string& name) {
        return !name.starts_with("var.") || needed.contains(name);
    });
    return of_alerts;
}

}  // namespace failover
