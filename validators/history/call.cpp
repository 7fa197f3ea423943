#include <failover/history/call.hpp>

namespace failover::history {
namespace {

Json line_of(const Call& call, std::string_view type, const std::optional<Time>& time, const Json& value) {
    Json line{{"process", call.process}, {"type", type}, {"f", call.f()}, {"value", value}};
    if (!call.key.is_null()) {
        line["key"] = call.key;
    }
    if (time) {
        line["time"] = time->count();
    }
    if (!call.node.empty()) {
        line["node"] = call.node;
    }
    if (call.final) {
        line["final"] = true;
    }
    return line;
}

}  // namespace

std::string_view to_string(Function function) {
    return function_names.at(static_cast<std::size_t>(function));
}

std::string_view to_string(Completion completion) {
    return completion_names.at(static_cast<std::size_t>(completion));
}

Call Call::named(std::string f, Json key, Json value) {
    return {
        .function = Function::custom, .key = std::move(key), .value = std::move(value), .name = std::move(f)};
}

Json invocation_line(const Call& call) {
    const bool value_is_result = call.function == Function::read || call.function == Function::next;
    return line_of(call, "invoke", call.began, value_is_result ? Json() : call.value);
}

Json completion_line(const Call& call) {
    Json line = line_of(call, to_string(call.completion), call.ended, call.value);
    if (!call.error.empty()) {
        line["error"] = call.error;
    }
    return line;
}

}  // namespace failover::history
