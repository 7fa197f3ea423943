#include <failover/core/target.hpp>

namespace failover {
namespace {

// How each kind of selector begins. One that does not end in ':' takes no argument.
constexpr std::array<std::string_view, 7> selector_words{"",         "role:",    "same:", "random",
                                                         "minority", "majority", "all"};

Selector parse_selector(std::string_view text) {
    for (std::size_t kind = 1; kind < selector_words.size(); ++kind) {
        const std::string_view word = selector_words[kind];
        if (word.ends_with(':') ? text.starts_with(word) : text == word) {
            return {static_cast<Selector::Kind>(kind), std::string(trim(text.substr(word.size())))};
        }
    }
    return {Selector::Kind::node, std::string(text)};
}

}  // namespace

std::string Selector::text() const {
    return std::string(selector_words.at(static_cast<std::size_t>(kind))) + argument;
}

Target Target::parse(std::string_view text) {
    Target target;
    std::ranges::transform(split(text), std::back_inserter(target.selectors), parse_selector);
    return target;
}

std::string Target::text() const {
    Strings texts;
    std::ranges::transform(selectors, std::back_inserter(texts), &Selector::text);
    return join(texts, ",");
}

bool Target::has(Selector::Kind kind) const {
    return std::ranges::count(selectors, kind, &Selector::kind) > 0;
}

}  // namespace failover
