// Streams the entries of a saved history, for any model. An entry is an invocation or a completion.
// Thread-safe.
#pragma once

#include <cmath>
#include <functional>

#include <simdjson.h>

#include <failover/history/reader.hpp>

namespace failover::history {

using Node = simdjson::dom::element;

// Its nodes belong to the reader, and are valid until the next entry. A field that is null counts as absent.
struct Entry {
    std::optional<Node> function, key, value, node;
    Symbol process = null_symbol;
    Position position = 0;
    Position invoked = 0;                  // the position of its operation's invocation
    std::optional<Completion> completion;  // nothing for an invocation
    std::optional<Time> time;
    bool final = false;

    // Throws InputError, saying that this completion's `field` differs from its invocation's, unless `same`.
    void require_same(bool same, std::string_view field) const {
        if (!same) {
            reject_difference(field);
        }
    }
    [[noreturn]] void reject_difference(std::string_view field) const;
};

struct FileNotes {
    Faults faults;
    Strings warnings;
};

// Gives `take` each entry of a client, in order. Every completion follows an invocation by its process, which
// is numbered in `names`. Throws InputError, naming the file and the line, also for one that `take` throws.
FileNotes read_entries(const fs::path& path, const ReadOptions& options, Symbols& names,
                       const std::function<void(const Entry&)>& take);

// 3.0 and 3 are the same value. Left as calls, simdjson's accessors here take a tenth of all the time.
[[gnu::flatten]] inline std::optional<std::int64_t> whole_number(Node node) {
    if (node.type() == simdjson::dom::element_type::INT64) {
        return node.get_int64().value_unsafe();
    }
    if (node.type() == simdjson::dom::element_type::DOUBLE) {
        const double number = node.get_double().value_unsafe();
        if (std::trunc(number) == number && std::abs(number) < 0x1p63) {
            return static_cast<std::int64_t>(number);
        }
    }
    return std::nullopt;
}

Symbol symbol_of(Symbols& symbols, const std::optional<Node>& node);
// Throws InputError unless the field called `name` is a string.
std::string_view required_word(const std::optional<Node>& field, std::string_view name);
// A word of the file, made fit for a message.
std::string foreign_word(std::string_view word);

}  // namespace failover::history
