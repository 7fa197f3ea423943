// One operation as a client saw it, and its two lines in a history. Plain values.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <optional>
#include <vector>

#include <failover/base/json.hpp>

namespace failover::history {

// The version of the files that Writer writes, and the newest that read_history reads.
constexpr int format_version = 1;

enum class Function : std::uint8_t { read, write, cas, remove, append, add, next, custom };
// Of all but `custom`, which is named by its Call.
constexpr std::array<std::string_view, 7> function_names{"read",   "write", "cas", "delete",
                                                         "append", "add",   "next"};

enum class Completion : std::uint8_t {
    ok,
    fail,  // no effect, and no observation
    info,  // may take effect at any later time, or never; so may a call that has not completed
};
constexpr std::array<std::string_view, 3> completion_names{"ok", "fail", "info"};

std::string_view to_string(Function function);
std::string_view to_string(Completion completion);

// The enumerator whose place in `names` holds `name`.
template <typename Enum, std::size_t size>
std::optional<Enum> enum_named(const std::array<std::string_view, size>& names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

// A line number, from 1. Lines are in real-time order, so models compare these and never clocks.
using Position = std::uint32_t;
constexpr Position never = std::numeric_limits<Position>::max();

// Counted from any instant that is the same for a whole history.
using Time = std::chrono::nanoseconds;

struct Call {
    Json process;
    Function function = Function::read;
    Completion completion = Completion::info;
    Json key;    // null: the history's only object
    Json value;  // the argument, or what `read` and `next` returned
    Position invoked = 0;
    Position completed = never;
    std::optional<Time> began;
    std::optional<Time> ended;
    std::string node;
    std::string error;
    bool final = false;  // part of the read of the converged cluster
    std::string name;    // of a custom function

    // An operation that a workload names itself, and that the client gets by Client::invoke(). A successful
    // reply that has a value replaces `value`.
    static Call named(std::string f, Json key = {}, Json value = {});

    // The function's name, as in a history.
    std::string_view f() const { return function == Function::custom ? name : to_string(function); }

    bool ok() const { return completion == Completion::ok; }
    // Whether this had succeeded before `other` began.
    bool precedes(const Call& other) const { return ok() && completed < other.invoked; }
};

Json invocation_line(const Call& call);
Json completion_line(const Call& call);

struct Span {
    Time from{};
    Time to{};

    Time length() const { return to - from; }
};

struct Fault {
    std::string description;  // "isolating n1 (leader)"
    Span span;
};

using Faults = std::vector<Fault>;

}  // namespace failover::history
