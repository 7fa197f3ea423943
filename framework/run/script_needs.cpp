#include <failover/config/action_file.hpp>
#include <failover/record/journal.hpp>
#include <failover/run/script_needs.hpp>
#include <failover/script/script.hpp>
#include <failover/script/script_files.hpp>

namespace failover {
namespace {

bool is_script_step(const std::string& name) {
    return name == "inject" || name == "prove" || name == "heal";
}

void gather_commands(const Config& config, const std::vector<Element>& elements, const fs::path& directory,
                     Strings& commands) {
    for (const Element& element : elements) {
        for (const auto& [name, text] : element.attributes) {
            if (is_command_attribute(element, name)) {
                commands.push_back(portable_command(config, text, element.origin, directory));
            }
        }
        gather_commands(config, element.children, directory, commands);
    }
}

void gather_recorded_commands(const fs::path& journal, Strings& commands) {
    for (const RecordedTask& record : read_journal(journal)) {
        for (const PlannedAction& action : record.task.actions) {
            for (const auto& [name, text] : action.params) {
                if (is_script_step(name) && !contains(commands, text)) {
                    commands.push_back(text);
                }
            }
        }
    }
}

}  // namespace

bool is_command_attribute(const Element& element, const std::string& name) {
    return element.name == "action" && is_script_step(name);
}

std::optional<std::vector<fs::path>> script_needs(const Config& config, const Declarations& declarations) {
    const Settings settings = config.settings(declarations);
    const fs::path directory = script_directory(config, settings);
    Strings commands;
    for (const std::string& key : settings.given_under("")) {
        if (find_setting(declarations, key)->type == SettingType::command) {
            const GivenValue& value = config.properties().at(key);
            commands.push_back(portable_command(config, value.text, value.origin, directory));
        }
    }
    gather_commands(config, config.elements(), directory, commands);
    if (settings.given("replay.file.name")) {
        gather_recorded_commands(settings.path("replay.file.name"), commands);
    } else if (const std::optional<Config> actions = load_action_file(config)) {
        gather_commands(*actions, actions->elements(), directory, commands);
    }
    if (commands.empty() && !settings.given("script.file.name")) {
        return std::nullopt;
    }

    std::vector<fs::path> files;
    for (const std::string& command : commands) {
        std::ranges::copy(files_in_command(command, directory), std::back_inserter(files));
    }
    if (const fs::path file = settings.path("script.file.name"); !file.empty()) {
        files.push_back(fs::weakly_canonical(file.parent_path()) / file.filename());
    }
    for (const std::string& name : settings.list("script.files")) {
        if (!fs::is_regular_file(files.emplace_back((directory / name).lexically_normal()))) {
            settings.reject("script.files", files.back().string() + " is not a file");
        }
    }
    return files;
}

}  // namespace failover
