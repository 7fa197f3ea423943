#include <unordered_set>

#include <fmt/core.h>

#include <failover/base/text.hpp>
#include <failover/history/unobserved.hpp>

namespace failover::history {
namespace {

// A write hides those before it, so no history shows them all. It is enough that the register was read after
// some change, or showed one.
const Operation* unobserved_change(const Operations& operations) {
    const Operation* first = nullptr;
    for (const Operation* change : operations) {
        if (change->ok() && change->mutates() && (first == nullptr || change->completed < first->completed)) {
            first = change;
        }
    }
    const auto observes = [&](const Operation* other) {
        return other->ok() && other->observes() &&
               (first->precedes(*other) || other->observed() != null_symbol);
    };
    return first == nullptr || std::ranges::any_of(operations, observes) ? nullptr : first;
}

// A set keeps every element, so each acknowledged add needs a read that began after it, or that showed it.
const Operation* unobserved_add(const History& history, const Operations& operations) {
    const Operation* last_read = nullptr;
    for (const Operation* read : operations) {
        last_read = read->ok() && read->function == Function::read ? read : last_read;
    }
    Operations late = operations;
    std::erase_if(late, [&](const Operation* add) {
        return !add->ok() || add->function != Function::add ||
               (last_read != nullptr && add->precedes(*last_read));
    });
    std::unordered_set<Symbol> unseen;
    for (const Operation* add : late) {
        unseen.insert(add->value);
    }
    for (const Operation* read : operations) {
        if (!unseen.empty() && read->ok() && read->function == Function::read) {
            std::ranges::for_each(history.lists[read->value], [&](Symbol shown) { unseen.erase(shown); });
        }
    }
    const auto found =
        std::ranges::find_if(late, [&](const Operation* add) { return unseen.contains(add->value); });
    return found == late.end() ? nullptr : *found;
}

const Operation* only_number(const Operations& operations) {
    const bool alone = std::ranges::count_if(operations, &Operation::ok) == 1;
    return alone ? *std::ranges::find_if(operations, &Operation::ok) : nullptr;
}

// The validators write this key only to measure outages, and never read it.
bool is_filler(std::string_view spelling) {
    return spelling.substr(1).starts_with("failover/") && spelling.ends_with("/filler");
}

}  // namespace

Unobserved find_unobserved(const History& history) {
    const Operation* example = nullptr;
    std::int64_t keys = 0;
    std::int64_t changed_keys = 0;
    bool decisive = history.model != Model::linearizable_register;
    for (const Operations& key : history.by_key()) {
        if (is_filler(history.names.spelling(key.front()->key))) {
            continue;
        }
        changed_keys +=
            std::ranges::any_of(key, [](const Operation* one) { return one->ok() && one->mutates(); }) ? 1
                                                                                                       : 0;
        const Operation* const found = history.model == Model::set         ? unobserved_add(history, key)
                                       : history.model == Model::monotonic ? only_number(key)
                                                                           : unobserved_change(key);
        if (found == nullptr) {
            continue;
        }
        const bool read_failed = std::ranges::any_of(
            key, [&](const Operation* read) { return !read->mutates() && found->precedes(*read); });
        example = example == nullptr || (read_failed && !decisive) ? found : example;
        decisive = decisive || read_failed;
        ++keys;
    }
    if (example == nullptr) {
        return {};
    }
    const std::string what =
        history.model == Model::monotonic
            ? fmt::format("the number asked for on line {} has no other to be compared with",
                          example->invoked)
            : fmt::format("no successful read followed the {} of line {}, so it may have been lost",
                          to_string(example->function), example->invoked);
    return {what + (keys > 1 ? "; the same holds for " + counted(keys - 1, "other key") : ""),
            decisive || 4 * keys >= changed_keys};
}

}  // namespace failover::history
