// A bounded queue from one thread to one other, in which neither ever waits.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

namespace failover::load {

template <typename Item, std::size_t capacity>
class Ring {
public:
    // For the producer.
    bool full() const { return pushed_.load(std::memory_order_relaxed) - popped_.load() == capacity; }
    // For the producer, when the ring is not full.
    void push(Item item) {
        const std::size_t at = pushed_.load(std::memory_order_relaxed);
        items_[at % capacity] = std::move(item);
        pushed_.store(at + 1, std::memory_order_release);
    }

    // For the consumer.
    std::optional<Item> pop() {
        const std::size_t at = popped_.load(std::memory_order_relaxed);
        if (at == pushed_.load()) {
            return std::nullopt;
        }
        std::optional<Item> item = std::move(items_[at % capacity]);
        popped_.store(at + 1, std::memory_order_release);
        return item;
    }

private:
    // On separate cache lines, since each has its own writer.
    alignas(64) std::atomic<std::size_t> pushed_ = 0;
    alignas(64) std::atomic<std::size_t> popped_ = 0;
    std::vector<Item> items_ = std::vector<Item>(capacity);
};

}  // namespace failover::load
