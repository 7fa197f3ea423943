#include "brute_force.hpp"

#include <failover/history/violation.hpp>

namespace failover::history {
namespace {

// Nothing if the call cannot happen in `state`.
std::optional<Json> state_after(const Call& call, const Json& state) {
    switch (call.function) {
        case Function::read:
            return state == call.value ? std::optional(state) : std::nullopt;
        case Function::cas:
            return state == call.value[0] ? std::optional(call.value[1]) : std::nullopt;
        case Function::append:
            return Json((state.is_null() ? "" : state.get<std::string>()) + call.value.get<std::string>());
        default:
            return std::optional(call.value);
    }
}

bool some_order_works(const std::vector<const Call*>& left, const Json& state) {
    if (std::ranges::none_of(left, &Call::ok)) {
        return true;
    }
    for (const Call* first : left) {
        const bool may_be_first =
            std::ranges::none_of(left, [&](auto* other) { return other->precedes(*first); });
        if (const auto next = may_be_first ? state_after(*first, state) : std::nullopt) {
            std::vector<const Call*> rest = left;
            std::erase(rest, first);
            if (some_order_works(rest, *next)) {
                return true;
            }
        }
    }
    return false;
}

bool is_linearizable(const std::vector<Call>& calls) {
    std::vector<const Call*> effective;
    for (const Call& call : calls) {
        if (call.ok() || (call.completion == Completion::info && call.function != Function::read)) {
            effective.push_back(&call);
        }
    }
    return some_order_works(effective, Json());
}

bool is_valid_set_read(const Call& read, const std::vector<Call>& calls) {
    const auto times_read = [&](const Json& element) {
        return std::count(read.value.begin(), read.value.end(), element);
    };
    for (const Json& element : read.value) {
        const bool added = std::ranges::any_of(calls, [&](const Call& add) {
            return add.function == Function::add && add.value == element &&
                   add.completion != Completion::fail && add.invoked < read.completed;
        });
        if (!added || times_read(element) != 1) {
            return false;
        }
    }
    for (const Call& earlier : calls) {
        const Json known = earlier.function == Function::add ? Json::array({earlier.value}) : earlier.value;
        if (earlier.precedes(read) && !std::all_of(known.begin(), known.end(), times_read)) {
            return false;
        }
    }
    return true;
}

bool is_valid_next(const Call& next, const std::vector<Call>& calls) {
    return std::ranges::none_of(calls, [&](const Call& other) {
        return &other != &next && other.ok() &&
               (other.value == next.value || (other.precedes(next) && other.value > next.value));
    });
}

}  // namespace

bool holds_by_brute_force(Model model, const std::vector<Call>& calls) {
    if (model == Model::linearizable_register) {
        return is_linearizable(calls);
    }
    return std::ranges::all_of(calls, [&](const Call& call) {
        return !call.ok() || call.function == Function::add ||
               (model == Model::set ? is_valid_set_read : is_valid_next)(call, calls);
    });
}

std::string text_of(const std::vector<Call>& calls) {
    std::string text;
    for (const Json& line : Violation{.witness = calls}.lines()) {
        text += to_text(line) + "\n";
    }
    return text;
}

}  // namespace failover::history
