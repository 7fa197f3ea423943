#include "reference.hpp"

#include <fmt/core.h>

#include <failover/run/setup.hpp>

namespace failover {
namespace {

Json setting_entries(const Declarations& settings) {
    Json entries = Json::array();
    for (const Setting& setting : settings) {
        entries.push_back({{"name", setting.name},
                           {"type", to_string(setting.type)},
                           {"default", setting.fallback},
                           {"choices", setting.choices},
                           {"help", setting.help}});
    }
    return entries;
}

template <typename Entry>
Json component_entries(const Catalog<Entry>& catalog) {
    Json entries = Json::array();
    for (const Entry& entry : catalog.all()) {
        entries.push_back({{"name", entry.name}, {"help", entry.help}, {"keys", names_of(entry.settings)}});
    }
    return entries;
}

Json action_entries(const Registry& registry) {
    Json entries = Json::array();
    for (const ActionType& type : registry.actions.all()) {
        entries.push_back({{"name", type.name},
                           {"help", type.help},
                           {"class", to_string(type.kind)},
                           {"destructive", type.destructive},
                           {"needs_service", type.needs_service},
                           {"parameters", setting_entries(type.params)}});
    }
    return entries;
}

// What is known of an entry besides its help: "duration, default 5s" or "down, destructive".
std::string traits_of(const Json& entry) {
    Strings traits{entry.value("class", entry.value("type", ""))};
    if (!entry.value("choices", Strings()).empty()) {
        traits = {join(entry["choices"], " or ")};
    }
    if (!entry.value("default", "").empty()) {
        traits.push_back("default " + entry.value("default", ""));
    }
    if (entry.value("destructive", false)) {
        traits.emplace_back("destructive");
    }
    return join(traits);
}

std::string text_line(const Json& entry, std::string_view indent) {
    const std::string traits = traits_of(entry);
    return fmt::format("{:<30} {}{}\n", std::string(indent) + entry.value("name", ""),
                       entry.value("help", ""), traits.empty() ? "" : fmt::format(" [{}]", traits));
}

std::string markdown_row(const Json& entry, const std::string& name) {
    std::string help;
    for (const char letter : entry.value("help", "")) {
        help += contains(std::string_view("<|*"), letter) ? std::string{'\\', letter} : std::string{letter};
    }
    return fmt::format("| {} | {} | {} |\n", name, traits_of(entry), help);
}

}  // namespace

std::vector<ReferenceSection> reference_sections(const Registry& registry) {
    return {{"systems", component_entries(registry.systems)},
            {"workloads", component_entries(registry.workloads)},
            {"clusters", component_entries(registry.clusters)},
            {"actions", action_entries(registry)},
            {"providers", component_entries(registry.providers)},
            {"policies", component_entries(registry.policies)},
            {"validators", component_entries(registry.validators)},
            {"checkers", component_entries(registry.checkers)},
            {"tools", component_entries(registry.tools)},
            {"keys", setting_entries(all_settings(registry))}};
}

std::string reference_text(const std::vector<ReferenceSection>& sections) {
    Strings parts;
    for (const ReferenceSection& section : sections) {
        std::string& text = parts.emplace_back(section.name + ":\n");
        for (const Json& entry : section.entries) {
            text += text_line(entry, "  ");
            for (const Json& parameter : entry.value("parameters", Json::array())) {
                text += text_line(parameter, "      ");
            }
        }
    }
    return join(parts, "\n");
}

std::string reference_markdown(const std::vector<ReferenceSection>& sections) {
    std::string text = "# Reference\n\nEvery component and key, as `failover list --markdown` prints them.\n";
    for (const ReferenceSection& section : sections) {
        text += fmt::format("\n## {}\n\n| name | kind | meaning |\n|---|---|---|\n", section.name);
        for (const Json& entry : section.entries) {
            text += markdown_row(entry, fmt::format("`{}`", entry.value("name", "")));
            for (const Json& parameter : entry.value("parameters", Json::array())) {
                text += markdown_row(parameter, fmt::format("&emsp;`{}=`", parameter.value("name", "")));
            }
        }
    }
    return text;
}

}  // namespace failover
