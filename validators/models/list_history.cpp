#include <ranges>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/history/entries.hpp>
#include <failover/models/list_history.hpp>

namespace failover::models {
namespace {

Atom atom_of(history::Node node, Atoms& atoms) {
    const std::optional<std::int64_t> number = history::whole_number(node);
    return number && Atoms::stands_for_itself(*number)
               ? *number
               : Atoms::of_symbol(history::symbol_of(atoms.symbols(), node));
}

[[noreturn]] void reject_step(std::size_t index) {
    throw InputError(fmt::format(
        R"(step {} of "value" is neither ["append", KEY, ELEMENT] nor ["r", KEY, LIST])", index + 1));
}

}  // namespace

bool ParsedSteps::same_appends(const ParsedSteps& other) const {
    const auto appends = std::views::filter([](const Step& step) { return !step.is_read; });
    return std::ranges::equal(steps | appends, other.steps | appends);
}

[[gnu::flatten]] void ListHistory::parse(const simdjson::dom::element& value, bool results,
                                         ParsedSteps& parsed) {
    parsed.steps.clear();
    parsed.elements.clear();
    simdjson::dom::array steps;
    if (value.get(steps) != simdjson::SUCCESS) {
        throw InputError("the \"value\" of a transaction is not a list of steps");
    }
    Atoms& atoms = transactions_.atoms();
    for (const history::Node step : steps) {
        simdjson::dom::array parts;
        std::string_view function;
        if (step.get(parts) != simdjson::SUCCESS || parts.size() != 3 ||
            (*parts.begin()).get(function) != simdjson::SUCCESS) {
            reject_step(parsed.steps.size());
        }
        auto part = parts.begin();
        const Atom list = atom_of(*++part, atoms);
        const history::Node argument = *++part;
        if (function == "append" && !argument.is_null()) {
            parsed.steps.push_back({list, atom_of(argument, atoms), false});
            continue;
        }
        const bool has_elements = results && !argument.is_null();
        simdjson::dom::array elements;
        if (function != "r" || (has_elements && argument.get(elements) != simdjson::SUCCESS)) {
            reject_step(parsed.steps.size());
        }
        const std::ptrdiff_t before = std::ssize(parsed.elements);
        if (has_elements) {
            for (const history::Node element : elements) {
                parsed.elements.push_back(atom_of(element, atoms));
            }
        }
        parsed.steps.push_back({list, std::ssize(parsed.elements) - before, true});
    }
}

void ListHistory::add(const Call& call, const ParsedSteps& parsed) {
    if (steps_.size() + parsed.steps.size() > max_steps) {
        throw InputError(fmt::format("the transactions must have at most {} steps in all", max_steps));
    }
    const Index transaction = transactions_.add(call);
    std::span<const Atom> elements = parsed.elements;
    for (const ParsedSteps::Step& step : parsed.steps) {
        const auto [named, is_new] = lists_by_name_.try_emplace(step.list, static_cast<Index>(lists_.size()));
        if (is_new) {
            lists_.push_back({step.list});
        }
        steps_.push_back({step.value, transaction, named->second, step.is_read, false});
        if (step.is_read && call.ok()) {
            note_read(steps_.back(), elements.first(static_cast<std::size_t>(step.value)));
            elements = elements.subspan(static_cast<std::size_t>(step.value));
        }
    }
}

void ListHistory::note_read(Step& step, std::span<const Atom> elements) {
    const auto index = static_cast<Index>(&step - steps_.data());
    List& list = lists_[step.list];
    const auto [read, known] = std::ranges::mismatch(elements, list.longest);
    if (read == elements.end()) {
        return;
    }
    if (known == list.longest.end()) {
        list.longest.insert(known, read, elements.end());
        list.longest_read = index;
    } else {
        step.diverges = true;
        diverging_[index].assign(elements.begin(), elements.end());
    }
}

std::span<const ListHistory::Step> ListHistory::steps_of(Index transaction) const {
    const auto found = std::ranges::equal_range(steps_, transaction, {}, &Step::transaction);
    return {found.begin(), found.end()};
}

std::span<const Atom> ListHistory::elements_read(Index step) const {
    const Step& read = steps_[step];
    return std::span(read.diverges ? diverging_.at(step) : lists_[read.list].longest)
        .first(static_cast<std::size_t>(read.value));
}

Json ListHistory::to_json(std::span<const Atom> elements) const {
    Json list = Json::array();
    for (const Atom element : elements) {
        list.push_back(to_json(element));
    }
    return list;
}

Call ListHistory::unpack(Index transaction) const {
    Json value = Json::array();
    for (const Step& step : steps_of(transaction)) {
        const Json name = to_json(lists_[step.list].name);
        if (!step.is_read) {
            value.push_back(Json::array({"append", name, to_json(step.value)}));
        } else if (transactions_[transaction].ok()) {
            value.push_back(
                Json::array({"r", name, to_json(elements_read(static_cast<Index>(&step - steps_.data())))}));
        } else {
            value.push_back(Json::array({"r", name, nullptr}));
        }
    }
    return transactions_.unpack(transaction, "txn", std::move(value));
}

}  // namespace failover::models
