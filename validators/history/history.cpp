#include <algorithm>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/text.hpp>
#include <failover/history/history.hpp>

namespace failover::history {
namespace {

bool holds_list(Model model, const Operation& operation) {
    return model == Model::set && operation.function == Function::read && operation.ok();
}

std::optional<Time> time_if_known(Time time) {
    return time == Operation::no_time ? std::nullopt : std::optional(time);
}

}  // namespace

Model model_named(std::string_view name) {
    const auto model = enum_named<Model>(model_names, name);
    if (!model) {
        throw InputError(
            fmt::format("unknown model '{}'; choose register, set or monotonic", printable(name)));
    }
    return *model;
}

History History::of(Model model, std::vector<Call> calls) {
    std::ranges::sort(calls, {}, &Call::invoked);
    History history{model};
    for (const Call& call : calls) {
        Operation operation{.began = call.began.value_or(Operation::no_time),
                            .ended = call.ended.value_or(Operation::no_time),
                            .invoked = call.invoked,
                            .completed = call.completed,
                            .process = history.names.from_json(call.process),
                            .key = history.names.from_json(call.key),
                            .node = history.names.from_json(call.node),
                            .function = call.function,
                            .completion = call.completion};
        if (holds_list(model, operation)) {
            operation.value = static_cast<Symbol>(history.lists.size());
            std::vector<Symbol>& list = history.lists.emplace_back();
            for (const Json& element : call.value) {
                list.push_back(history.values.from_json(element));
            }
        } else if (call.function == Function::cas) {
            operation.expected = history.values.from_json(call.value.at(0));
            operation.value = history.values.from_json(call.value.at(1));
        } else {
            operation.value = history.values.from_json(call.value);
        }
        history.operations.push_back(operation);
    }
    return history;
}

Call History::unpack(const Operation& operation) const {
    Call call{.process = names.to_json(operation.process),
              .function = operation.function,
              .completion = operation.completion,
              .key = names.to_json(operation.key),
              .invoked = operation.invoked,
              .completed = operation.completed,
              .began = time_if_known(operation.began),
              .ended = time_if_known(operation.ended)};
    if (names.is_string(operation.node)) {
        call.node = names.spelling(operation.node).substr(1);
    }
    if (holds_list(model, operation)) {
        call.value = Json::array();
        for (const Symbol element : lists[operation.value]) {
            call.value.push_back(values.to_json(element));
        }
    } else if (operation.function == Function::cas) {
        call.value = Json::array({values.to_json(operation.expected), values.to_json(operation.value)});
    } else {
        call.value = values.to_json(operation.value);
    }
    return call;
}

std::vector<Call> History::unpack(const Operations& some) const {
    std::vector<Call> calls;
    for (const Operation* operation : some) {
        calls.push_back(unpack(*operation));
    }
    return calls;
}

std::vector<Operations> History::by_key() const {
    std::vector<Operations> keys(names.size());
    for (const Operation& operation : operations) {
        keys[operation.key].push_back(&operation);
    }
    std::erase_if(keys, [](const Operations& key) { return key.empty(); });
    return keys;
}

}  // namespace failover::history
