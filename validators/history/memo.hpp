// The situations that a search has been in. A situation is a fixed number of words and the set of unknown
// operations spent to reach it. One that was reached before with a subset of them is not worth visiting. An
// instance belongs to one thread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace failover::history {

class Memo {
public:
    // Unknown operations come in `kinds`, within which one is as good as another.
    Memo(std::size_t words, std::size_t kinds) : words_(words), buckets_(64), spent_now_(kinds) {}

    // The search takes an unknown operation, and takes back the latest.
    void spend(std::uint32_t kind);
    void refund();

    // Remembers the situation. Returns false if it is no better than a known one.
    bool visit(std::span<const std::uint64_t> key);
    std::size_t bytes() const;

private:
    // Sets share their beginnings in a tree, so that each takes constant space. Node 0 is the empty set.
    struct SpentNode {
        std::uint32_t parent = 0;
        std::uint32_t kind = 0;
        std::uint32_t count = 0;  // of that kind, up to here
        bool on_path = true;      // from the root to `current_`
    };

    struct Entry {
        std::uint32_t spent = 0;
        std::uint32_t next = 0;  // in its bucket, counted from 1
    };

    bool is_spent_now(std::uint32_t node) const;
    std::span<const std::uint64_t> key_of(std::size_t entry) const;
    std::uint32_t& bucket_of(std::span<const std::uint64_t> key);

    std::size_t words_;
    std::vector<std::uint64_t> keys_;
    std::vector<Entry> entries_;
    std::vector<std::uint32_t> buckets_;  // a power of two
    std::vector<SpentNode> nodes_{SpentNode{}};
    std::uint32_t current_ = 0;
    std::vector<std::uint32_t> spent_now_;  // by kind
};

}  // namespace failover::history
