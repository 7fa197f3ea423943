#include <failover/base/error.hpp>
#include <failover/config/action_file.hpp>

namespace failover {
namespace {

Strings variables_of(const Config& campaign) {
    Strings variables;
    ExpansionTotal total(campaign.properties());
    for (const auto& [name, value] : campaign.properties()) {
        if (!name.starts_with("var.")) {
            continue;
        }
        total.add(value.text, value.origin);
        try {
            variables.push_back(name + "=" + campaign.expand_but_secrets(value.text, value.origin));
        } catch (const InputError&) {
            // The value stays unexpanded, since it may be for a place that knows more names, such as a
            // service's command.
            variables.push_back(name + "=" + value.text);
        }
    }
    return variables;
}

}  // namespace

std::optional<Config> load_action_file(const Config& campaign) {
    const auto named = campaign.properties().find("action.file.name");
    if (named == campaign.properties().end()) {
        return std::nullopt;
    }
    const Origin& origin = named->second.origin;
    const std::string name(trim(campaign.expand(named->second.text, origin)));
    if (name.empty()) {
        return std::nullopt;
    }
    return Config::load((origin.directory() / name).lexically_normal(), variables_of(campaign));
}

}  // namespace failover
