#include <fmt/core.h>

#include <failover/base/config.hpp>
#include <failover/base/error.hpp>
#include <failover/base/pinned_inputs.hpp>

namespace failover {
namespace {

constexpr int most_included_files = 100;
constexpr std::size_t most_properties = 10000;
constexpr std::uintmax_t most_included_bytes = 8 << 20;

// `${ name }` becomes `${name}`, so that whoever looks for a name has one spelling to look for.
std::string with_bare_names(std::string_view text) {
    std::string bare;
    std::size_t copied = 0;
    for (const std::string_view name : names_used_by(text)) {
        if (!name.empty()) {
            const auto at = static_cast<std::size_t>(name.data() - text.data());
            bare.append(text, copied, text.rfind("${", at - 2) + 2 - copied).append(name);
            copied = text.find('}', at);
        }
    }
    return bare.append(text, copied);
}

void make_names_bare(Element& element) {
    element.text = with_bare_names(element.text);
    for (auto& [name, text] : element.attributes) {
        text = with_bare_names(text);
    }
    std::ranges::for_each(element.children, make_names_bare);
}

}  // namespace

struct Config::Reading {
    std::vector<fs::path> open_files;  // each includes the next
    int included_files = 0;
    std::uintmax_t included_bytes = 0;

    // Throws unless `element` may include `file`.
    void admit(const fs::path& file, const Element& element) {
        std::error_code unusable;
        if (!is_pinned(file) && !fs::exists(file, unusable)) {
            element.origin.reject(
                fmt::format("included file {} {}", file.string(),
                            unusable ? "cannot be read: " + unusable.message() : "does not exist"));
        }
        if (contains(open_files, fs::weakly_canonical(file))) {
            element.origin.reject(fmt::format("{} includes itself", file.string()));
        }
        if (++included_files > most_included_files) {
            element.origin.reject(fmt::format("more includes than the limit of {}", most_included_files));
        }
        if (included_bytes += fs::is_regular_file(file) ? fs::file_size(file) : 0;
            included_bytes > most_included_bytes) {
            element.origin.reject("the included files together pass the limit of 8 MiB");
        }
    }
};

Config Config::load(const fs::path& file, const Strings& overrides) {
    // Overrides come first, so that an <include> can name its file by one.
    Config config = from_overrides(overrides);
    config.file_ = file;
    Reading reading;
    config.read(file, reading);
    ExpansionTotal total(config.properties_);
    for (const auto& [name, value] : config.properties_) {
        total.add(name.starts_with("var.") ? "" : value.text, value.origin);
    }
    for (const Element& element : config.elements_) {
        total.add(element);
    }
    return config;
}

Config Config::from_overrides(const Strings& overrides) {
    Config config;
    config.apply(overrides);
    return config;
}

void Config::apply(const Strings& overrides) {
    for (const std::string_view text : overrides) {
        const auto equals = text.find('=');
        if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
            throw InputError(fmt::format("-D {}: expected key=value", text));
        }
        properties_[std::string(trim(text.substr(0, equals)))] = {
            with_bare_names(trim(text.substr(equals + 1)))};
    }
}

void Config::read(const fs::path& file, Reading& reading) {
    Element root = read_xml(file);
    if (root.name != "configuration") {
        root.origin.reject(fmt::format("the root element is <{}>; expected <configuration>", root.name));
    }
    if (!trim(root.text).empty()) {
        root.origin.reject(fmt::format("stray text '{:.40}' in <configuration>", trim(root.text)));
    }
    make_names_bare(root);
    reading.open_files.push_back(fs::weakly_canonical(file));
    const auto take = [&](Element& element) {
        if (element.name != "include") {
            elements_.push_back(std::move(element));
            return;
        }
        const fs::path included =
            attributes(element, {{.name = "file", .type = SettingType::path, .required = true}}).path("file");
        reading.admit(included, element);
        read(included, reading);
    };
    for (Element& element : root.children) {
        if (element.name == "property") {
            add_property(element);
            continue;
        }
        // What an element such as <cluster> includes becomes its children.
        std::vector<Element> siblings = std::exchange(elements_, {});
        std::ranges::for_each(element.children, take);
        element.children = std::exchange(elements_, std::move(siblings));
        take(element);
    }
    reading.open_files.pop_back();
}

void Config::add_property(const Element& element) {
    const Strings parts{"name", "value", "description", "final"};
    element.allow_children(parts);
    auto fields = element.attributes;
    for (const auto& [name, value] : fields) {
        if (!contains(parts, name)) {
            element.origin.reject(unknown_name("attribute", name, parts));
        }
    }
    for (const Element& child : element.children) {
        child.allow_children({});
        if (!fields.emplace(child.name, child.text).second) {
            child.origin.reject(fmt::format("this <property> has two of '{}'", child.name));
        }
    }
    const std::string name(trim(fields["name"]));
    if (name.empty() || !fields.contains("value")) {
        element.origin.reject("a <property> needs a name and a value");
    }
    const auto earlier = properties_.find(name);
    const bool overridden = earlier != properties_.end() && earlier->second.origin.file.empty();
    if (!overridden) {
        properties_[name] = {std::string(trim(fields["value"])), element.origin};
    }
    if (properties_.size() > most_properties) {
        element.origin.reject(fmt::format("more properties than the limit of {}", most_properties));
    }
}

void Config::allow_elements(Strings names) const {
    names.insert(names.end(), {"property", "include"});
    Element{.children = elements_}.allow_children(names);
}

Settings Config::settings(const Declarations& declarations) const {
    GivenValues values;
    for (const auto& [name, value] : properties_) {
        if (!name.starts_with("var.")) {
            values[name] = {expand(value.text, value.origin), value.origin,
                            expand_but_secrets(value.text, value.origin)};
        }
    }
    return {declarations, std::move(values), "key", {file_, 1}};
}

Settings Config::attributes(const Element& element, const Declarations& declarations,
                            const Variables& variables) const {
    GivenValues values;
    for (const auto& [name, text] : element.attributes) {
        values[name] = {expand(text, element.origin, variables), element.origin,
                        expand_text(text, element.origin, properties_, variables, Secrets::kept)};
    }
    return {declarations, std::move(values), fmt::format("<{}> attribute", element.name), element.origin};
}

std::string Config::expand(std::string_view text, const Origin& origin, const Variables& variables) const {
    return expand_text(text, origin, properties_, variables, Secrets::expanded);
}

std::string Config::expand_but_secrets(std::string_view text, const Origin& origin) const {
    return expand_text(text, origin, properties_, {}, Secrets::kept);
}

}  // namespace failover
