#include <algorithm>
#include <utility>

#include <failover/history/memo.hpp>

namespace failover::history {

void Memo::spend(std::uint32_t kind) {
    nodes_.push_back({current_, kind, ++spent_now_[kind]});
    current_ = static_cast<std::uint32_t>(nodes_.size() - 1);
}

void Memo::refund() {
    SpentNode& node = nodes_[current_];
    node.on_path = false;
    --spent_now_[node.kind];
    current_ = node.parent;
}

bool Memo::is_spent_now(std::uint32_t node) const {
    for (; !nodes_[node].on_path; node = nodes_[node].parent) {
        if (spent_now_[nodes_[node].kind] < nodes_[node].count) {
            return false;
        }
    }
    return true;
}

std::span<const std::uint64_t> Memo::key_of(std::size_t entry) const {
    return std::span(keys_).subspan(entry * words_, words_);
}

std::uint32_t& Memo::bucket_of(std::span<const std::uint64_t> key) {
    std::uint64_t hash = 0;
    for (const std::uint64_t word : key) {
        hash = (hash ^ word) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    return buckets_[hash & (buckets_.size() - 1)];
}

bool Memo::visit(std::span<const std::uint64_t> key) {
    std::uint32_t& bucket = bucket_of(key);
    for (std::uint32_t link = bucket; link != 0; link = entries_[link - 1].next) {
        if (std::ranges::equal(key_of(link - 1), key) && is_spent_now(entries_[link - 1].spent)) {
            return false;
        }
    }
    keys_.insert(keys_.end(), key.begin(), key.end());
    entries_.push_back({current_, bucket});
    bucket = static_cast<std::uint32_t>(entries_.size());
    if (entries_.size() > buckets_.size()) {
        buckets_.assign(buckets_.size() * 2, 0);
        for (std::uint32_t entry = 0; entry < entries_.size(); ++entry) {
            entries_[entry].next = std::exchange(bucket_of(key_of(entry)), entry + 1);
        }
    }
    return true;
}

std::size_t Memo::bytes() const {
    return keys_.capacity() * sizeof(std::uint64_t) + entries_.capacity() * sizeof(Entry) +
           buckets_.capacity() * sizeof(std::uint32_t) + nodes_.capacity() * sizeof(SpentNode);
}

}  // namespace failover::history
