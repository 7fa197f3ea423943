// Numbers each distinct JSON value once, so that models compare integers. An instance belongs to one thread
// while it grows.
#pragma once

#include <vector>

#include <failover/base/json.hpp>

namespace failover::history {

using Symbol = std::uint32_t;
constexpr Symbol null_symbol = 0;

// A value's spelling is its compact JSON text, except that a string is one quotation mark followed by its raw
// content. So appending to a string is appending to its spelling.
constexpr char string_mark = '"';

class Symbols {
public:
    Symbols();

    Symbol from_spelling(std::string_view text);
    Symbol from_json(const Json& value);

    // Valid until the next symbol is added.
    std::string_view spelling(Symbol symbol) const {
        return std::string_view(bytes_).substr(starts_[symbol], starts_[symbol + 1] - starts_[symbol]);
    }
    bool is_string(Symbol symbol) const { return spelling(symbol).front() == string_mark; }
    Json to_json(Symbol symbol) const;
    std::size_t size() const { return starts_.size() - 1; }

private:
    static constexpr Symbol vacant = ~Symbol{0};

    struct Slot {
        std::uint32_t hash = 0;
        Symbol symbol = vacant;
    };

    void grow();

    // Flat, since a history can hold millions of short values.
    std::string bytes_;
    std::vector<std::size_t> starts_{0};
    std::vector<Slot> slots_;  // open addressing; a power of two, at most half full
};

}  // namespace failover::history
