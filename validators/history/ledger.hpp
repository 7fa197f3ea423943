// Accounts for keys that are written once and, if that write was acknowledged, deleted at most once. It
// judges each read as it completes and keeps only the few calls that a witness could need. It counts nothing
// exactly when every key is linearizable. An instance belongs to one thread at a time.
#pragma once

#include <map>
#include <memory>

#include <failover/history/violation.hpp>

namespace failover::history {

struct Count {
    std::int64_t count = 0;
    std::optional<Violation> plainest;  // of those with the smallest witness, the earliest

    void add(std::int64_t number, Violation example);
};

struct Tally {
    std::int64_t acknowledged = 0;
    Count lost;                     // keys: acknowledged, not deleted, absent from the final read
    Count stale;                    // reads that missed an acknowledged write or delete which did last
    Count returned;                 // keys: present in the final read although their delete was acknowledged
    Count unwritten;                // keys that showed another value than theirs, or that of a refused write
    Count inconsistent;             // any other read that no linearizable store could give
    std::optional<Span> lost_span;  // from the first acknowledgement of a lost write to the last
    // Writes with an unknown outcome, by what the final read showed.
    std::int64_t unknown_present = 0;
    std::int64_t unknown_absent = 0;

    // Widens `lost_span` to a lost write's acknowledgement, if its time is known.
    void note_lost_at(const std::optional<Time>& time);
};

class Ledger {
public:
    // Each call is given to both, in the order of the history's lines. Calls on other keys are ignored,
    // unless they write. An `add` counts as the write of a set that gets no other element.
    void began(const Call& call);
    void ended(const Call& call);
    // Takes the place of ended() for a key's successful final read, and retires the key.
    void settle(const Call& final_read);

    // The keys that are not retired.
    Strings keys() const;
    // Retires the keys that had no final read, judging what can be judged without one.
    Tally close();

private:
    using Kept = std::unique_ptr<Call>;

    struct Entry {
        Call write;
        Kept remove;
        Kept seen;     // the first read that showed the value while the write was not acknowledged
        Kept gone;     // the first read whose "absent" only the delete explains
        Kept miss;     // the first read that missed the acknowledged write
        Kept ghost;    // the first read that missed the acknowledged delete
        Kept foreign;  // the first read of another value
        std::int64_t misses = 0;
        std::int64_t misses_before_sighting = 0;  // those after which the value was read after all
        std::int64_t misses_if_not_deleted = 0;
        std::int64_t ghosts = 0;

        bool may_be_deleted() const { return remove && remove->completion != Completion::fail; }
    };

    Entry* find(const Call& call);
    void saw_value(Entry& entry, const Call& read);
    void saw_nothing(Entry& entry, const Call& read);
    void delete_refused(Entry& entry);
    void count_lost(const Entry& entry, const Call& final_read);
    void count_reads(const Entry& entry);

    std::map<std::string, Entry> entries_;
    Tally tally_;
};

}  // namespace failover::history
