#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/hadoop/site_files.hpp>

namespace failover {
namespace {

constexpr int most_site_substitutions = 20;
constexpr int most_site_includes = 100;
constexpr int deepest_site_include = 16;
constexpr std::size_t longest_site_value = std::size_t{1} << 20;

// Hadoop knows many more old names; these are the ones of keys that are read here.
std::string present_name(const std::string& name) {
    static const std::map<std::string, std::string> renamed{
        {"fs.default.name", "fs.defaultFS"},
        {"dfs.http.address", "dfs.namenode.http-address"},
        {"dfs.https.address", "dfs.namenode.https-address"},
        {"dfs.federation.nameservices", "dfs.nameservices"},
    };
    return renamed.contains(name) ? renamed.at(name) : name;
}

std::string_view local_name(const Element& element) {
    return std::string_view(element.name).substr(element.name.find(':') + 1);
}

// A child outranks an attribute.
std::string part_of(const Element& property, const std::string& part) {
    std::string text = property.attributes.contains(part) ? property.attributes.at(part) : "";
    for (const Element& child : property.children) {
        text = child.name == part && !child.text.empty() ? child.text : text;
    }
    return text;
}

// Where the name in the first innermost `${name}` begins and ends.
std::optional<std::pair<std::size_t, std::size_t>> first_variable(const std::string& text) {
    for (std::size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at + 1)) {
        const std::size_t end = text.find_first_of("}$ ", at + 2);
        if (end != std::string::npos && text[end] == '}' && end > at + 2) {
            return std::pair(at + 2, end);
        }
    }
    return std::nullopt;
}

// "X", "X-default" (if X is unset) or "X:-default" (if it is unset or empty).
std::optional<std::string> from_environment(const std::string& reference) {
    const std::size_t dash = reference.find('-');
    const bool also_if_empty = dash != std::string::npos && dash > 0 && reference[dash - 1] == ':';
    const char* const value = std::getenv(reference.substr(0, dash - (also_if_empty ? 1 : 0)).c_str());
    if (value != nullptr && (*value != '\0' || !also_if_empty)) {
        return value;
    }
    return dash == std::string::npos ? std::nullopt : std::optional(reference.substr(dash + 1));
}

}  // namespace

SiteFiles::SiteFiles(const std::vector<fs::path>& files) {
    for (const fs::path& file : files) {
        if (fs::exists(file)) {
            top_folder_ = file.parent_path();
            read(read_xml(file), 0);
        }
    }
}

void SiteFiles::read(const Element& element, int depth) {
    if (element.name == "property") {
        add(element);
    } else if (local_name(element) == "include") {
        include(element, depth + 1);
    } else {
        for (const Element& child : element.children) {
            read(child, depth);
        }
    }
}

void SiteFiles::include(const Element& element, int depth) {
    if (depth > deepest_site_include || ++includes_ > most_site_includes) {
        element.origin.reject(fmt::format("includes form a circle, or pass the limit of {} files, {} deep",
                                          most_site_includes, deepest_site_include));
    }
    std::string href = part_of(element, "href");
    href.erase(0, href.starts_with("file:") ? std::string_view("file:").size() : 0);
    if (href.find("://") != std::string::npos) {
        element.origin.reject(fmt::format("cannot include {}: only files are read", href));
    }
    // Hadoop counts a nested include from the site file too, and not from the file that holds it.
    for (const fs::path& file : {top_folder_ / href, element.origin.directory() / href}) {
        if (fs::is_regular_file(file)) {
            return read(read_xml(file), depth);
        }
    }
    const auto fallback = std::ranges::find(element.children, "fallback", local_name);
    if (fallback == element.children.end()) {
        element.origin.reject(fmt::format("included file {} does not exist, and has no fallback", href));
    }
    read(*fallback, depth);
}

void SiteFiles::add(const Element& property) {
    Value& value = values_[present_name(std::string(trim(part_of(property, "name"))))];
    if (const std::string text = part_of(property, "value"); !text.empty() && !value.final) {
        value = {text, property.origin};
    }
    value.final = value.final || part_of(property, "final") == "true";
}

std::optional<std::string> SiteFiles::variable(const std::string& name) const {
    if (name.starts_with("env.")) {
        return from_environment(name.substr(4));
    }
    const auto found = values_.find(present_name(name));
    return found == values_.end() || found->second.text.empty() ? std::nullopt
                                                                : std::optional(found->second.text);
}

std::string SiteFiles::text(const std::string& name, const std::string& fallback) const {
    const std::string written = variable(name).value_or(fallback);
    std::string text = written;
    for (int count = 0; count < most_site_substitutions && text.size() <= longest_site_value; ++count) {
        const auto bounds = first_variable(text);
        const std::string inner = bounds ? text.substr(bounds->first, bounds->second - bounds->first) : "";
        const std::optional<std::string> value = bounds ? variable(inner) : std::nullopt;
        // One that cannot be resolved stays, and so do all after it.
        if (!bounds || !value) {
            return std::string(trim(text));
        }
        if (value->find("${" + inner + "}") != std::string::npos) {
            return std::string(trim(written));
        }
        text.replace(bounds->first - 2, inner.size() + 3, *value);
    }
    reject(name, fmt::format("needs {} substitutions or more, or grows past 1 MiB", most_site_substitutions));
}

Strings SiteFiles::list(const std::string& name) const {
    std::string joined = text(name);
    std::ranges::replace(joined, '\n', ',');
    Strings items;
    for (const std::string& item : split(joined)) {
        if (!contains(items, item)) {
            items.push_back(item);
        }
    }
    return items;
}

int SiteFiles::port(const std::string& name, int fallback) const {
    const std::string written = lower(text(name, std::to_string(fallback)));
    char* end = nullptr;
    const long port = std::strtol(written.c_str(), &end, written.starts_with("0x") ? 16 : 10);
    if (*end != '\0' || port < 1 || port > 65535) {
        reject(name, fmt::format("is '{}', which is no port to connect to", written));
    }
    return static_cast<int>(port);
}

void SiteFiles::reject(const std::string& name, std::string_view message) const {
    const auto found = values_.find(name);
    (found == values_.end() ? Origin() : found->second.origin).reject(fmt::format("{} {}", name, message));
}

}  // namespace failover
