// Keys that are overwritten again and again, by one call at a time, so that any number of writes is judged in
// bounded memory. The values of a key are numbered, and its last acknowledged value must be there in the end.
// That is all that `durable` promises, so this is sound under every promise. Where the system has
// compare-and-set, each change expects the value before it, and so cannot cover up a change that was lost. An
// instance belongs to one thread at a time.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include <failover/base/random.hpp>
#include <failover/workload/workload.hpp>

namespace failover::workload {

class Overwrites {
public:
    Overwrites(std::string prefix, const Options& options);

    // Nothing once too many keys have been given up.
    std::optional<Call> plan_change(Random& random);
    // Nothing before the first change.
    std::optional<Call> plan_read(Random& random) const;
    bool owns(const Call& call) const { return call.key.get_ref<const std::string&>().starts_with(prefix_); }
    void began(const Call& call);
    void ended(const Call& call);
    void settle(const Call& final_read);

    Strings keys() const;
    // Adds what was found to `tally`.
    void close(history::Tally& tally);

private:
    using Shared = std::shared_ptr<const Call>;

    // A call that wrote or showed a key's value with this number. Number 0 is the absent key.
    struct Version {
        std::int64_t number = 0;
        Shared call;
    };

    struct Key {
        Version acknowledged;
        Version seen;  // the newest that a read showed before it was acknowledged
        std::shared_ptr<Call>
            attempt;       // the change after `acknowledged`, if it is open, unknown or was last refused
        int refusals = 0;  // in a row
        bool foreign = false;
        std::optional<history::Violation> miss;  // the first read that missed an acknowledged change
        std::int64_t newest_missed = 0;
        std::int64_t misses = 0;
        std::int64_t misses_before_sighting = 0;  // those after which the missed change was read after all
    };

    // What a read must show at least, by what had ended when it began.
    struct Floor {
        Version acknowledged;
        Version seen;
    };

    std::size_t index_of(const Call& call) const;
    bool uses_cas(std::size_t index) const { return cas_spacing_ != 0 && index % cas_spacing_ == 0; }
    std::string value_numbered(std::size_t index, std::int64_t number) const;
    void change_ended(std::size_t index, const Call& change);
    // The number of the value that `read` shows. Counts a value that was never written, and returns nothing.
    std::optional<std::int64_t> number_shown(std::size_t index, const Call& read);
    void compare(Key& key, std::int64_t number, const Floor& floor, const Call& read);
    void count_unwritten(Key& key, const Call& read);

    std::string prefix_;
    std::vector<std::size_t> sizes_;
    std::size_t cas_spacing_;  // every so many keys use compare-and-set; 0 for none
    std::deque<Key> keys_;
    std::vector<std::size_t> idle_;  // keys that may be changed next
    std::size_t changed_last_ = 0;
    std::map<history::Position, Floor> open_reads_;
    history::Tally tally_;
};

}  // namespace failover::workload
