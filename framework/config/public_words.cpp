#include <cctype>

#include <failover/base/error.hpp>
#include <failover/config/public_words.hpp>

namespace failover {
namespace {

std::string_view& own_words() {
    static std::string_view words;
    return words;
}

// "role:leader, n1" gives three names.
void add_listed_names(const std::string& list, std::set<std::string>& names) {
    for (const std::string& item : split(list)) {
        const Strings parts = split(item, ':');
        names.insert(parts.begin(), parts.end());
    }
}

void add_element_names(const Config& config, const Element& element, std::set<std::string>& names) {
    static const Strings naming{"name", "id",     "type",  "node",  "nodes", "service",
                                "was",  "target", "needs", "after", "until"};
    static const Strings locating{"address", "port", "path", "file", "unit"};
    for (const auto& [attribute, text] : element.attributes) {
        try {
            if (contains(naming, attribute)) {
                add_listed_names(config.expand(text, element.origin), names);
            } else if (contains(locating, attribute)) {
                add_listed_names(config.expand_but_secrets(text, element.origin), names);
            }
        } catch (const InputError&) {
            // The attribute uses a variable that only its own reader knows, such as ${node.name}.
            add_listed_names(text, names);
        }
    }
    for (const Element& child : element.children) {
        add_element_names(config, child, names);
    }
}

}  // namespace

void set_own_words(std::string_view words) {
    own_words() = words;
}

bool is_own_word(std::string_view word) {
    const std::string_view words = own_words();
    const auto is_gap = [&](std::size_t at) {
        return at >= words.size() || std::isalnum(static_cast<unsigned char>(words[at])) == 0;
    };
    if (contains(word, ' ')) {
        return false;
    }
    for (auto at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
        if ((at == 0 || is_gap(at - 1)) && is_gap(at + word.size())) {
            return true;
        }
    }
    return false;
}

std::set<std::string> public_names(const Config& config) {
    std::error_code no_folder;
    std::set<std::string> names{config.file().filename(),
                                fs::absolute(config.file(), no_folder).parent_path(),
                                fs::current_path(no_folder)};
    for (const auto& [key, value] : config.properties()) {
        names.insert(key);
        // A `var.` key may hold a password in the clear, and a webhook's URL is one.
        if (!key.starts_with("var.") && key != "alert.webhook.url" && !contains(value.text, ' ')) {
            add_listed_names(value.text, names);
        }
    }
    for (const Element& element : config.elements()) {
        add_element_names(config, element, names);
    }
    return names;
}

}  // namespace failover
