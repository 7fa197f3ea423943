#include <fmt/core.h>

#include <failover/base/config.hpp>
#include <failover/base/error.hpp>

namespace failover {
namespace {

constexpr int most_included_files = 100;
constexpr std::uintmax_t bytes_counted_as_a_file = 64 << 10;
constexpr std::size_t longest_expansion = std::size_t{1} << 20;
constexpr int most_substitutions = 10000;
constexpr std::size_t deepest_expansion = 32;
constexpr std::size_t most_expanded_in_all = std::size_t{16} << 20;

// One call of Config::expand.
class Expansion {
public:
    Expansion(const GivenValues& properties, const Variables& variables, bool keep_secrets)
        : properties_(properties), variables_(variables), keep_secrets_(keep_secrets) {}

    std::string of(std::string_view text, const Origin& origin) {
        std::string result;
        for (auto start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
            if (start > 0 && text[start - 1] == '$') {
                result.append(text.substr(0, keep_secrets_ ? start : start - 1)).append("${");
                text.remove_prefix(start + 2);
                continue;
            }
            const auto end = text.find('}', start);
            if (end == std::string_view::npos) {
                origin.reject("'${' is never closed; write '$${' for a literal one");
            }
            result.append(text.substr(0, start));
            result += look_up(std::string(trim(text.substr(start + 2, end - start - 2))), origin);
            text.remove_prefix(end + 1);
            if (result.size() > longest_expansion || ++substitutions_ > most_substitutions) {
                origin.reject("expansion passes the limit of 1 MiB or 10000 substitutions");
            }
        }
        return result.append(text);
    }

private:
    std::string look_up(const std::string& name, const Origin& origin) {
        if (const auto variable = variables_.find(name); variable != variables_.end()) {
            return variable->second;
        }
        if (name == "conf.dir") {
            return origin.directory();
        }
        if (name.starts_with("env.")) {
            const char* const value = std::getenv(name.c_str() + 4);
            if (value == nullptr) {
                origin.reject(fmt::format("environment variable {} is not set", name.substr(4)));
            }
            return keep_secrets_ ? "${" + name + "}" : value;
        }
        const auto property = properties_.find(name);
        if (property == properties_.end()) {
            origin.reject(unknown_name("variable", name, known_names()) + " Write '$${' for a literal '${'.");
        }
        if (contains(path_, name) || path_.size() >= deepest_expansion) {
            origin.reject(fmt::format("properties refer to each other in a circle, or over {} deep: {} -> {}",
                                      deepest_expansion, join(path_, " -> "), name));
        }
        path_.push_back(name);
        std::string value = of(property->second.text, property->second.origin);
        path_.pop_back();
        return value;
    }

    Strings known_names() const {
        Strings names{"conf.dir"};
        for (const auto& [name, value] : properties_) {
            names.push_back(name);
        }
        for (const auto& [name, value] : variables_) {
            names.push_back(name);
        }
        return names;
    }

    const GivenValues& properties_;
    const Variables& variables_;
    bool keep_secrets_;
    Strings path_;
    int substitutions_ = 0;
};

// Adds up the text that expanding everything would go through, since many expansions that each keep their own
// limit could fill the memory together. It leaves every other mistake for Expansion to name.
class ExpansionTotal {
public:
    explicit ExpansionTotal(const GivenValues& properties) : properties_(properties) {}

    void add(std::string_view text, const Origin& origin) {
        total_ += cost_of(text, 0);
        if (total_ > most_expanded_in_all) {
            origin.reject("the configuration's expansions together pass the limit of 16 MiB");
        }
    }

    void add(const Element& element) {
        add(element.text, element.origin);
        for (const auto& [name, text] : element.attributes) {
            add(text, element.origin);
        }
        for (const Element& child : element.children) {
            add(child);
        }
    }

private:
    std::size_t cost_of(std::string_view text, std::size_t depth) {
        std::size_t cost = text.size();
        for (auto start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
            const std::size_t end = std::min(text.find('}', start), text.size());
            const auto property = properties_.find(trim(text.substr(start + 2, end - start - 2)));
            if (property != properties_.end() && depth < deepest_expansion) {
                const auto [known, is_new] = costs_.try_emplace(property->first, 0);
                if (is_new) {
                    known->second = cost_of(property->second.text, depth + 1);
                }
                cost = std::min(cost + known->second, most_expanded_in_all + 1);
            }
            text.remove_prefix(end);
        }
        return cost;
    }

    const GivenValues& properties_;
    std::map<std::string_view, std::size_t> costs_;
    std::size_t total_ = 0;
};

}  // namespace

Config Config::load(const fs::path& file, const Strings& overrides) {
    // Overrides come first, so that an <include> can name its file by one.
    Config config = from_overrides(overrides);
    config.file_ = file;
    std::vector<fs::path> including;
    int files_read = 0;
    config.read(file, including, files_read);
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
        properties_[std::string(trim(text.substr(0, equals)))] = {std::string(trim(text.substr(equals + 1)))};
    }
}

void Config::read(const fs::path& file, std::vector<fs::path>& including, int& files_read) {
    Element root = read_xml(file);
    if (root.name != "configuration") {
        root.origin.reject(fmt::format("the root element is <{}>; expected <configuration>", root.name));
    }
    if (!trim(root.text).empty()) {
        root.origin.reject(fmt::format("stray text '{:.40}' in <configuration>", trim(root.text)));
    }
    including.push_back(fs::weakly_canonical(file));
    const auto take = [&](Element& element) {
        if (element.name != "include") {
            elements_.push_back(std::move(element));
            return;
        }
        const fs::path included =
            attributes(element, {{.name = "file", .type = SettingType::path, .required = true}}).path("file");
        std::error_code unusable;
        if (!fs::exists(included, unusable)) {
            element.origin.reject(
                fmt::format("included file {} {}", included.string(),
                            unusable ? "cannot be read: " + unusable.message() : "does not exist"));
        }
        if (contains(including, fs::weakly_canonical(included))) {
            element.origin.reject(fmt::format("{} includes itself", included.string()));
        }
        const std::uintmax_t size = fs::file_size(included, unusable);
        files_read += 1 + static_cast<int>(unusable ? 0
                                                    : std::min<std::uintmax_t>(size / bytes_counted_as_a_file,
                                                                               most_included_files));
        if (files_read > most_included_files) {
            element.origin.reject(
                fmt::format("more includes than the limit of {}, where each 64 KiB counts as one more",
                            most_included_files));
        }
        read(included, including, files_read);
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
    including.pop_back();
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
                        Expansion(properties_, variables, true).of(text, element.origin)};
    }
    return {declarations, std::move(values), fmt::format("<{}> attribute", element.name), element.origin};
}

std::string Config::expand(std::string_view text, const Origin& origin, const Variables& variables) const {
    return Expansion(properties_, variables, false).of(text, origin);
}

std::string Config::expand_but_secrets(std::string_view text, const Origin& origin) const {
    return Expansion(properties_, {}, true).of(text, origin);
}

std::string escape_expansion(std::string_view text) {
    std::string escaped(text);
    for (auto at = escaped.find("${"); at != std::string::npos; at = escaped.find("${", at + 3)) {
        escaped.insert(at, 1, '$');
    }
    return escaped;
}

}  // namespace failover
