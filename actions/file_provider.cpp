#include <fmt/core.h>

#include <failover/actions/actions.hpp>
#include <failover/config/action_file.hpp>
#include <failover/script/script.hpp>
#include <failover/script/script_files.hpp>

namespace failover {
namespace {

const Setting offer_weight{"weight", SettingType::number, "1"};

Declarations action_attributes() {
    using enum SettingType;
    return {{.name = "type", .required = true},
            {"id"},
            {"service"},
            {"target"},
            {"was", list},
            {"at", duration},
            {"after"},
            {"jitter", duration},
            {"duration", duration},
            {"until"},
            {"idle", choice, "inconclusive", "", {"inconclusive", "allow"}},
            {"timeout", duration, "", "", {}, 1}};
}

class FileActionProvider final : public ActionProvider {
public:
    explicit FileActionProvider(const Context& context)
        : context_(context), own_config_(load_action_file(context.config)) {
        // Another campaign's whole file may serve too, and is checked when that one runs.
        if (own_config_ && find_named(own_config_->elements(), "cluster") == nullptr) {
            own_config_->allow_elements({"task", "action"});
            own_config_->settings({});
        }
    }

    std::vector<Offer> offers() override {
        std::vector<Offer> offers;
        for (const Element& element : config().elements()) {
            if (element.name == "task") {
                offers.push_back(read_task(element));
            } else if (element.name == "action") {
                const Settings attributes = checked_attributes(element, {offer_weight});
                offers.push_back(
                    {{.name = attributes.text("type"), .actions = {read_action(element, attributes, 0)}},
                     attributes.number("weight"),
                     false,
                     element.origin});
            }
        }
        if (offers.empty()) {
            Origin{config().file(), 1}.reject("FileActionProvider finds no <action> or <task> here");
        }
        return offers;
    }

private:
    const Config& config() const { return own_config_ ? *own_config_ : context_.config; }

    Settings checked_attributes(const Element& element, const Declarations& more) const {
        element.allow_children({});
        const auto written = element.attributes.find("type");
        if (written == element.attributes.end()) {
            element.origin.reject("an <action> needs a type");
        }
        const std::string type(trim(config().expand(written->second, element.origin)));
        Declarations params;
        try {
            params = context_.registry.actions.at(type).params;
        } catch (const InputError& error) {
            element.origin.reject(error.what());
        }
        return config().attributes(element, action_attributes() + more + params);
    }

    PlannedAction read_action(const Element& element, const Settings& attributes, std::size_t index) const {
        // A type's own parameter, such as NetworkDelay's jitter, hides the general attribute of that name.
        const Declarations& params = context_.registry.actions.at(attributes.text("type")).params;
        const auto optional_duration = [&](const char* name) {
            const bool given = attributes.given(name) && find_setting(params, name) == nullptr;
            return given ? std::optional(attributes.duration(name)) : std::nullopt;
        };
        PlannedAction action{
            .id = attributes.given("id") ? attributes.text("id") : std::to_string(index + 1),
            .type = attributes.text("type"),
            .service = attributes.text("service"),
            .target = attributes.text("target"),
            .recorded_nodes = attributes.list("was"),
            .after = attributes.text("after"),
            .at = attributes.duration("at"),
            .jitter = optional_duration("jitter"),
            .duration = optional_duration("duration"),
            .until = attributes.text("until"),
            .timeout = optional_duration("timeout"),
            .idle = attributes.text("idle") == "allow" ? IfIdle::allow : IfIdle::inconclusive};
        for (const auto& [name, text] : element.attributes) {
            if (const Setting* const param = find_setting(params, name)) {
                action.params[name] =
                    param->type == SettingType::command
                        ? portable_command(config(), text, element.origin,
                                           script_directory(context_.config, context_.settings))
                        : config().expand_but_secrets(text, element.origin);
            }
        }
        return action;
    }

    Offer read_task(const Element& element) const {
        element.allow_children({"action"});
        const Settings attributes = config().attributes(
            element, {{"name"}, {"expect", SettingType::choice, "", "", {"failover"}}, offer_weight});
        Task task{.name = attributes.text("name"), .expects_failover = attributes.given("expect")};
        for (const Element& child : element.children) {
            task.actions.push_back(read_action(child, checked_attributes(child, {}), task.actions.size()));
        }
        return {task, attributes.number("weight"), true, element.origin};
    }

    const Context& context_;
    std::optional<Config> own_config_;
};

}  // namespace

Component<ActionProvider> file_action_provider() {
    return {.name = "FileActionProvider",
            .help = "Offers the <action> and <task> elements of a file.",
            .settings = {{"action.file.name", SettingType::path, "",
                          "The file with <action> and <task> elements; by default this one."}},
            .make = [](const Context& context) { return std::make_unique<FileActionProvider>(context); },
            .if_unused =
                [](const Context& context) {
                    const std::vector<Element>& elements = context.config.elements();
                    const bool written = context.settings.given("action.file.name") ||
                                         find_named(elements, "task") != nullptr ||
                                         find_named(elements, "action") != nullptr;
                    return written ? "your <task> and <action> elements are not used, since action.provider "
                                     "does not name FileActionProvider"
                                   : "";
                }};
}

}  // namespace failover
