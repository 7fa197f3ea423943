// Transactions on lists, packed. Reads of one list mostly begin alike, so the longest is kept, and of the
// others only their length. An instance belongs to one thread.
#pragma once

#include <span>
#include <unordered_map>

#include <failover/models/call_store.hpp>

namespace simdjson::dom {
class element;
}  // namespace simdjson::dom

namespace failover::models {

// The `value` of one transaction.
struct ParsedSteps {
    struct Step {
        Atom list;
        Atom value;  // the element of an append, or the length of a read
        bool is_read;

        bool operator==(const Step&) const = default;
    };

    std::vector<Step> steps;
    std::vector<Atom> elements;  // of all reads, one after another

    bool same_appends(const ParsedSteps& other) const;
};

class ListHistory {
public:
    // A transaction's steps are adjacent, and in order.
    struct Step {
        Atom value;  // the element of an append, or the length of a read
        Index transaction;
        Index list : 30;
        bool is_read : 1;
        bool diverges : 1;  // a read that is not the beginning of List::longest
    };

    struct List {
        Atom name;
        std::vector<Atom> longest;
        Index longest_read = no_index;  // a step
    };

    static constexpr Index max_steps = 1'000'000'000;

    // Replaces `parsed`. Without `results`, every read is taken as empty. Throws InputError.
    void parse(const simdjson::dom::element& value, bool results, ParsedSteps& parsed);
    // The call's own `value` is not looked at. Throws InputError past `max_steps`.
    void add(const Call& call, const ParsedSteps& parsed);

    const CallStore& transactions() const { return transactions_; }
    const std::vector<Step>& steps() const { return steps_; }
    const std::vector<List>& lists() const { return lists_; }
    const StoredCall& transaction_of(Index step) const { return transactions_[steps_[step].transaction]; }
    std::span<const Step> steps_of(Index transaction) const;
    // What a step of a successful transaction read.
    std::span<const Atom> elements_read(Index step) const;

    Json to_json(Atom atom) const { return transactions_.atoms().to_json(atom); }
    Json to_json(std::span<const Atom> elements) const;
    Call unpack(Index transaction) const;

private:
    void note_read(Step& step, std::span<const Atom> elements);

    CallStore transactions_;
    std::vector<Step> steps_;
    std::vector<List> lists_;
    std::unordered_map<Atom, Index> lists_by_name_;
    std::unordered_map<Index, std::vector<Atom>> diverging_;  // by step
};

}  // namespace failover::models
