#include <algorithm>

#include <failover/history/states.hpp>

namespace failover::history {

States::States(const Symbols& values, const Operations& operations) : values_(values) {
    std::vector<Symbol> observed{null_symbol};
    for (const Operation* operation : operations) {
        if (operation->observes()) {
            observed.push_back(operation->observed());
        }
    }
    std::ranges::sort(observed);
    observed.erase(std::unique(observed.begin(), observed.end()), observed.end());
    for (const Symbol value : observed) {
        spellings_.push_back(values.spelling(value));
    }
    std::ranges::sort(spellings_);
    initial_ = of(null_symbol);
}

State States::of(Symbol value) {
    const auto [known, added] = by_value_.try_emplace(value);
    if (added) {
        known->second =
            extend({0, static_cast<std::uint32_t>(spellings_.size()), 0}, values_.spelling(value));
    }
    return known->second;
}

State States::after_append(State state, Symbol suffix) {
    if (state == initial_) {
        return of(suffix);
    }
    const Prefix prefix = prefixes_[state];
    const bool is_string = state != unobserved && spellings_[prefix.first].front() == string_mark;
    return is_string ? extend(prefix, values_.spelling(suffix).substr(1)) : unobserved;
}

State States::extend(Prefix prefix, std::string_view text) {
    const auto matches = std::ranges::equal_range(
        spellings_.begin() + prefix.first, spellings_.begin() + prefix.end, text, {},
        [&](std::string_view whole) { return whole.substr(prefix.length, text.size()); });
    if (matches.empty()) {
        return unobserved;
    }
    const Prefix longer{static_cast<std::uint32_t>(matches.begin() - spellings_.begin()),
                        static_cast<std::uint32_t>(matches.end() - spellings_.begin()),
                        static_cast<std::uint32_t>(prefix.length + text.size())};
    const auto [known, added] = by_prefix_.emplace(std::uint64_t{longer.first} << 32 | longer.length, size());
    if (added) {
        prefixes_.push_back(longer);
    }
    return known->second;
}

}  // namespace failover::history
