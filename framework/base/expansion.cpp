#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/expansion.hpp>

namespace failover {
namespace {

constexpr std::size_t longest_expansion = std::size_t{1} << 20;
constexpr int most_substitutions = 10000;
constexpr std::size_t deepest_expansion = 32;
constexpr std::size_t most_expanded_in_all = std::size_t{16} << 20;

struct Reference {
    enum class Kind { named, escaped, unclosed };

    Kind kind;
    std::string_view before;
    std::string_view name;
};

// Takes `text` up to the end of its next `${name}` or `$${`.
std::optional<Reference> take_reference(std::string_view& text) {
    const std::string_view all = text;
    const std::size_t start = all.find("${");
    if (start == std::string_view::npos) {
        return std::nullopt;
    }
    if (start > 0 && all[start - 1] == '$') {
        text.remove_prefix(start + 2);
        return Reference{Reference::Kind::escaped, all.substr(0, start - 1)};
    }
    const std::size_t end = all.find('}', start);
    if (end == std::string_view::npos) {
        text = {};
        return Reference{Reference::Kind::unclosed, all.substr(0, start)};
    }
    text.remove_prefix(end + 1);
    return Reference{Reference::Kind::named, all.substr(0, start),
                     trim(all.substr(start + 2, end - start - 2))};
}

// One call of expand_text().
class Expansion {
public:
    Expansion(const GivenValues& properties, const Variables& variables, Secrets secrets)
        : properties_(properties), variables_(variables), keep_secrets_(secrets == Secrets::kept) {}

    std::string of(std::string_view text, const Origin& origin) {
        std::string result;
        while (const std::optional<Reference> reference = take_reference(text)) {
            append(result, reference->before);
            if (reference->kind == Reference::Kind::escaped) {
                append(result, keep_secrets_ ? "$${" : "${");
                continue;
            }
            if (reference->kind == Reference::Kind::unclosed) {
                origin.reject("'${' is never closed; write '$${' for a literal one");
            }
            append(result, look_up(std::string(reference->name), origin));
            if (result.size() > longest_expansion || ++substitutions_ > most_substitutions) {
                origin.reject("expansion passes the limit of 1 MiB or 10000 substitutions");
            }
        }
        append(result, text);
        return result;
    }

private:
    // In text that will be expanded again, a value's last dollars must not join a brace that follows them.
    void append(std::string& result, std::string_view piece) const {
        if (keep_secrets_ && (piece.starts_with('{') || piece.starts_with("${"))) {
            const std::size_t dollars = result.size() - (result.find_last_not_of('$') + 1);
            result.resize(result.size() - dollars);
            for (std::size_t count = 0; count < dollars; ++count) {
                result += "${$}";
            }
        }
        result += piece;
    }

    std::string literal(const std::string& text) const {
        return keep_secrets_ ? escape_expansion(text) : text;
    }

    std::string look_up(const std::string& name, const Origin& origin) {
        if (const auto variable = variables_.find(name); variable != variables_.end()) {
            return literal(variable->second);
        }
        if (name == "$") {
            return name;
        }
        if (name == "conf.dir") {
            return literal(origin.directory());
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

}  // namespace

std::string expand_text(std::string_view text, const Origin& origin, const GivenValues& properties,
                        const Variables& variables, Secrets secrets) {
    return Expansion(properties, variables, secrets).of(text, origin);
}

std::vector<std::string_view> names_used_by(std::string_view text) {
    std::vector<std::string_view> names;
    while (const std::optional<Reference> reference = take_reference(text)) {
        if (reference->kind == Reference::Kind::named) {
            names.push_back(reference->name);
        }
    }
    return names;
}

std::string escape_expansion(std::string_view text) {
    std::string escaped(text);
    for (auto at = escaped.find("${"); at != std::string::npos; at = escaped.find("${", at + 3)) {
        escaped.insert(at, 1, '$');
    }
    return escaped;
}

void ExpansionTotal::add(std::string_view text, const Origin& origin) {
    total_ += cost_of(text, 0);
    if (total_ > most_expanded_in_all) {
        origin.reject("the configuration's expansions together pass the limit of 16 MiB");
    }
}

void ExpansionTotal::add(const Element& element) {
    add(element.text, element.origin);
    for (const auto& [name, text] : element.attributes) {
        add(text, element.origin);
    }
    for (const Element& child : element.children) {
        add(child);
    }
}

std::size_t ExpansionTotal::cost_of(std::string_view text, std::size_t depth) {
    std::size_t cost = text.size();
    for (const std::string_view name : names_used_by(text)) {
        const auto property = properties_.find(name);
        if (property != properties_.end() && depth < deepest_expansion) {
            const auto [known, is_new] = costs_.try_emplace(property->first, 0);
            if (is_new) {
                known->second = cost_of(property->second.text, depth + 1);
            }
            cost = std::min(cost + known->second, most_expanded_in_all + 1);
        }
    }
    return cost;
}

}  // namespace failover
