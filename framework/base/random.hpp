// Seeded choices. The standard fixes mt19937_64's output but not its distributions', so those are spelt out
// here and one seed gives the same plans with any standard library. An instance belongs to one thread.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace failover {

class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    std::uint64_t next() { return engine_(); }
    // In [0, bound), for bound > 0.
    std::uint64_t below(std::uint64_t bound) { return next() % bound; }
    // In [0, 1).
    double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
    // An index, with a chance in proportion to its weight. At least one weight is positive.
    std::size_t weighted(const std::vector<double>& weights);

    template <typename Item>
    const Item& pick(const std::vector<Item>& items) {
        return items[below(items.size())];
    }

    template <typename Item>
    void shuffle(std::vector<Item>& items) {
        for (std::size_t left = items.size(); left > 1; --left) {
            std::swap(items[left - 1], items[below(left)]);
        }
    }

private:
    std::mt19937_64 engine_;
};

// Unpredictable hexadecimal text of twice `bytes` characters, fit for tokens. Thread-safe.
std::string random_token(std::size_t bytes = 16);

}  // namespace failover
