// When calls were made and when they succeeded, in bounded memory: the evidence that a pass means something.
// An instance belongs to one thread at a time.
#pragma once

#include <deque>

#include <failover/workload/workload.hpp>

namespace failover::workload {

// What outages and evidence are counted for: "read", "write" (any change), "next" or a custom name. A
// "txn" is a read or a write.
std::string kind_of(const Call& call);

// Counts moments in slots of 10 ms, which widen when there would be too many.
class MomentCounter {
public:
    void add(Time moment);
    // Bounds on how many came before `time`.
    std::int64_t surely_before(Time time) const { return sum_of_first(time / width_); }
    std::int64_t possibly_before(Time time) const { return sum_of_first(time / width_ + 1); }

private:
    std::int64_t sum_of_first(std::int64_t slots) const;

    Time width_ = 10ms;
    std::vector<std::uint32_t> counts_;
};

class Activity {
public:
    static constexpr std::size_t enough = 10;

    // `kinds` are those of which enough must succeed.
    explicit Activity(const Strings& kinds);

    void add(const Call& call, const std::string& shard);

    bool enough_since(Time time) const;
    // A clause for each thing that the evidence lacks.
    Strings shortfalls(const history::Faults& faults, std::optional<Time> recovered) const;
    // "operations", "errors" and "during_faults".
    Json figures(const history::Faults& faults) const;

private:
    struct Successes {
        std::optional<Time> enough_at;
        std::deque<Time> latest;

        bool enough_since(Time time) const { return latest.size() == enough && latest.front() >= time; }
    };

    struct Traffic {
        MomentCounter began;
        MomentCounter ended;
        MomentCounter succeeded;

        std::int64_t attempts(const Span& span) const;
        std::int64_t successes(const Span& span) const;
    };

    std::string commonest_error() const;
    // "writes of SHARD" for one that was tried, and has had no success since `time`; or empty.
    std::string silent_shard(Time time) const;

    std::map<std::string, Successes> successes_;                        // by kind
    std::map<std::pair<std::string, std::string>, Traffic> traffic_;    // by node and kind
    std::map<std::pair<std::string, std::string>, Time> last_success_;  // by kind and shard
    std::map<std::string, std::int64_t> completions_{{"ok", 0}, {"fail", 0}, {"info", 0}};
    std::map<std::string, std::int64_t> errors_;
};

}  // namespace failover::workload
