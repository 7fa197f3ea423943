#include <array>
#include <cmath>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/settings.hpp>

namespace failover {
namespace {

bool parse_boolean(std::string_view text) {
    const std::string word = lower(text);
    if (contains(Strings{"true", "yes", "on", "1"}, word)) {
        return true;
    }
    if (contains(Strings{"false", "no", "off", "0", ""}, word)) {
        return false;
    }
    throw InputError(fmt::format("'{:.100}' is neither true nor false", text));
}

template <typename Number>
Number require_number(std::string_view text, std::string_view what) {
    const auto value = parse_number<Number>(text);
    if (!value || !std::isfinite(static_cast<double>(*value))) {
        throw InputError(fmt::format("'{:.100}' is not {}", text, what));
    }
    return *value;
}

void check_bounds(const Setting& setting, double value) {
    const auto show = [&](double bound) {
        return setting.type == SettingType::duration ? format_duration(Duration(std::llround(bound)))
                                                     : fmt::format("{}", bound);
    };
    if (value < setting.min) {
        throw InputError(fmt::format("must be at least {}", show(setting.min)));
    }
    if (value > setting.max) {
        throw InputError(fmt::format("must be at most {}", show(setting.max)));
    }
}

void check_choices(const Setting& setting, const Strings& items) {
    constexpr std::size_t longest_list = 10000;
    if (items.size() > longest_list) {
        throw InputError(fmt::format("more items than the limit of {}", longest_list));
    }
    for (const std::string& item : items) {
        if (!setting.choices.empty() && !contains(setting.choices, item)) {
            throw InputError(unknown_name("value", item, setting.choices));
        }
    }
}

void check_value(const Setting& setting, const GivenValue& value) {
    const std::string& text = value.text;
    if (contains(text, '\0')) {
        throw InputError("holds a NUL character");
    }
    switch (setting.type) {
        case SettingType::name:
            if (!is_plain_name(text)) {
                throw InputError(fmt::format(
                    "'{:.100}' is not a name: use up to 63 letters, digits, '.', '_' or '-'", text));
            }
            return;
        case SettingType::list:
            return check_choices(setting, split(text));
        case SettingType::choice:
            return check_choices(setting, {text});
        case SettingType::integer:
            return check_bounds(setting,
                                static_cast<double>(require_number<std::int64_t>(text, "a whole number")));
        case SettingType::number:
            return check_bounds(setting, require_number<double>(text, "a number"));
        case SettingType::boolean:
            parse_boolean(text);
            return;
        case SettingType::duration:
            return check_bounds(setting, static_cast<double>(parse_duration(text).count()));
        case SettingType::bytes:
            return check_bounds(setting, static_cast<double>(parse_bytes(text)));
        case SettingType::secret:
            if (!value.written.starts_with("${env.")) {
                throw InputError("is a secret: write it as ${env.NAME}, or use the .file key");
            }
            return;
        case SettingType::text:
        case SettingType::path:
        case SettingType::secret_path:
        case SettingType::command:
            return;
    }
}

// These come along with text that is pasted from a page, and a message would seem to quote a sound value.
std::string with_unseen_named(std::string text) {
    for (const auto& [bytes, name] :
         {std::pair<std::string_view, std::string_view>{"\u00a0", "<no-break space>"},
          {"\u200b", "<zero-width space>"},
          {"\ufeff", "<byte-order mark>"}}) {
        std::string named;
        std::size_t from = 0;
        for (std::size_t at = 0; (at = text.find(bytes, from)) != std::string::npos;
             from = at + bytes.size()) {
            named.append(text, from, at - from).append(name);
        }
        text = named.append(text, from);
    }
    return text;
}

}  // namespace

fs::path Origin::directory() const {
    return file.empty() ? fs::current_path() : fs::absolute(file).parent_path();
}

void Origin::reject(std::string_view message) const {
    const std::string text = with_unseen_named(std::string(message));
    throw InputError(file.empty() ? text : fmt::format("{}:{}: {}", file.string(), line, text));
}

std::string_view to_string(SettingType type) {
    constexpr std::array names{"text",     "name", "list", "choice",      "integer", "number", "boolean",
                               "duration", "size", "path", "secret file", "secret",  "command"};
    return names.at(static_cast<std::size_t>(type));
}

Declarations operator+(Declarations first, const Declarations& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

const Setting* find_setting(const Declarations& declarations, std::string_view name) {
    const auto found = std::ranges::find_if(declarations, [&](const Setting& setting) {
        const std::string_view declared = setting.name;
        return declared.ends_with('*') ? name.starts_with(declared.substr(0, declared.size() - 1))
                                       : name == declared;
    });
    return found == declarations.end() ? nullptr : &*found;
}

Settings::Settings(Declarations declarations, GivenValues values, std::string_view kind, const Origin& owner)
    : declarations_(std::move(declarations)), values_(std::move(values)) {
    for (auto& [name, value] : values_) {
        const Setting* const setting = find_setting(declarations_, name);
        if (setting == nullptr) {
            value.origin.reject(unknown_name(kind, name, names_of(declarations_)));
        }
        value.text = std::string(trim(value.text));
        try {
            if (!value.text.empty()) {
                check_value(*setting, value);
            }
        } catch (const InputError& error) {
            const bool may_be_secret = value.written.find("${env.") != std::string::npos;
            reject(name, may_be_secret
                             ? fmt::format("{} is not a valid {}", value.written, to_string(setting->type))
                             : error.what());
        }
    }
    for (const Setting& setting : declarations_) {
        if (setting.required && !given(setting.name)) {
            owner.reject(fmt::format("{} '{}' is required", kind, setting.name));
        }
    }
}

Settings Settings::from(Declarations declarations, const std::map<std::string, std::string>& values,
                        std::string_view kind) {
    GivenValues given;
    for (const auto& [name, text] : values) {
        given[name].text = text;
    }
    return {std::move(declarations), std::move(given), kind};
}

bool Settings::given(std::string_view name) const {
    const auto found = values_.find(name);
    return found != values_.end() && !found->second.text.empty();
}

Strings Settings::given_under(std::string_view prefix) const {
    Strings names;
    for (const auto& [name, value] : values_) {
        if (name.starts_with(prefix) && !value.text.empty()) {
            names.push_back(name);
        }
    }
    return names;
}

void Settings::reject(std::string_view name, std::string_view message) const {
    const auto found = values_.find(name);
    (found == values_.end() ? Origin() : found->second.origin).reject(fmt::format("{}: {}", name, message));
}

std::string Settings::text(std::string_view name) const {
    const Setting* const setting = find_setting(declarations_, name);
    if (setting == nullptr) {
        throw std::logic_error(fmt::format("setting '{}' was never declared", name));
    }
    return given(name) ? values_.find(name)->second.text : setting->fallback;
}

std::string Settings::written(std::string_view name) const {
    const bool expanded = given(name) && !values_.find(name)->second.written.empty();
    return expanded ? std::string(trim(values_.find(name)->second.written)) : text(name);
}

Strings Settings::list(std::string_view name) const {
    return split(text(name));
}

std::int64_t Settings::integer(std::string_view name) const {
    return parse_number<std::int64_t>(text(name)).value_or(0);
}

double Settings::number(std::string_view name) const {
    return parse_number<double>(text(name)).value_or(0);
}

bool Settings::flag(std::string_view name) const {
    return parse_boolean(text(name));
}

Duration Settings::duration(std::string_view name) const {
    const std::string value = text(name);
    return value.empty() ? 0ms : parse_duration(value);
}

std::int64_t Settings::bytes(std::string_view name) const {
    const std::string value = text(name);
    return value.empty() ? 0 : parse_bytes(value);
}

fs::path Settings::path(std::string_view name) const {
    const std::string value = text(name);
    const Origin origin = given(name) ? values_.find(name)->second.origin : Origin();
    return value.empty() ? fs::path() : (origin.directory() / value).lexically_normal();
}

}  // namespace failover
