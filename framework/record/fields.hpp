// Gives a struct its stored form: an object with a field for each listed member. A field that is missing or
// null leaves its member at the default, so that records of earlier releases open. Only a verdict is
// required.
#pragma once

#include <failover/core/verdict.hpp>
#include <failover/record/event.hpp>

namespace failover {

template <typename Value>
void write_field(Json& json, const char* name, const Value& value) {
    if constexpr (std::is_same_v<Value, Verdict>) {
        json[name] = to_string(value);
    } else if constexpr (requires { value.has_value(); }) {
        if (value || std::is_same_v<Value, Nullable<typename Value::value_type>>) {
            json[name] = value ? Json(*value) : Json();
        }
    } else {
        json[name] = value;
    }
}

template <typename Value>
void read_field(const Json& json, const char* name, Value& value) {
    if constexpr (std::is_same_v<Value, Verdict>) {
        value = verdict_named(json.at(name));
    } else if (const auto field = json.find(name); field != json.end() && !field->is_null()) {
        if constexpr (requires { value.has_value(); }) {
            value.emplace(field->template get<typename Value::value_type>());
        } else {
            value = field->template get<Value>();
        }
    }
}

}  // namespace failover

#define FAILOVER_WRITE_FIELD(name) write_field(json, #name, record.name);
#define FAILOVER_READ_FIELD(name) read_field(json, #name, record.name);
#define FAILOVER_FIELDS(EACH, ...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(EACH, __VA_ARGS__))

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses
#define FAILOVER_RECORD(Type, ...)                         \
    void to_json(Json& json, const Type& record) {         \
        FAILOVER_FIELDS(FAILOVER_WRITE_FIELD, __VA_ARGS__) \
    }                                                      \
    void from_json(const Json& json, Type& record) {       \
        FAILOVER_FIELDS(FAILOVER_READ_FIELD, __VA_ARGS__)  \
    }
// NOLINTEND(bugprone-macro-parentheses)
