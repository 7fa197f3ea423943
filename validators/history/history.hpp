// A whole history, packed for judging. Once it is filled, threads may share it.
#pragma once

#include <deque>

#include <failover/history/call.hpp>
#include <failover/history/symbols.hpp>

namespace failover::history {

enum class Model { linearizable_register, set, monotonic };
constexpr std::array<std::string_view, 3> model_names{"register", "set", "monotonic"};

// Throws InputError.
Model model_named(std::string_view name);

// A Call in 56 bytes.
struct Operation {
    static constexpr Time no_time = Time::min();

    Time began = no_time;
    Time ended = no_time;
    Position invoked = 0;
    Position completed = never;
    // Of History::names.
    Symbol process = null_symbol;
    Symbol key = null_symbol;
    Symbol node = null_symbol;
    // Of History::values. A delete writes null. A set's successful read has an index into History::lists.
    Symbol value = null_symbol;
    Symbol expected = null_symbol;  // of a cas
    Function function = Function::read;
    Completion completion = Completion::info;

    bool ok() const { return completion == Completion::ok; }
    // By when it has taken effect, if it does at all.
    Position deadline() const { return ok() ? completed : never; }
    bool precedes(const Operation& other) const { return deadline() < other.invoked; }

    // The rest is for registers.
    bool observes() const { return function == Function::read || function == Function::cas; }
    Symbol observed() const { return function == Function::cas ? expected : value; }
    bool mutates() const { return function != Function::read; }
    // Whether it may have had an effect, or saw something.
    bool matters() const { return ok() || (completion == Completion::info && mutates()); }
};

// Some operations of one History, in the order of their invocations.
using Operations = std::vector<const Operation*>;

struct History {
    Model model = Model::linearizable_register;
    Symbols names;
    Symbols values;
    std::deque<Operation> operations;  // in the order of their invocations
    std::vector<std::vector<Symbol>> lists;
    Faults faults;

    // `calls` may be in any order.
    static History of(Model model, std::vector<Call> calls);

    Call unpack(const Operation& operation) const;
    std::vector<Call> unpack(const Operations& some) const;
    // The operations of each key that has any.
    std::vector<Operations> by_key() const;
};

}  // namespace failover::history
