// A few keys that every client overwrites and reads. Each is judged and forgotten after a fixed number of
// calls, so that an unknown write which lands later lands where nobody looks. An instance belongs to one
// thread at a time.
#pragma once

#include <failover/base/random.hpp>
#include <failover/workload/workload.hpp>

namespace failover::workload {

class Registers {
public:
    Registers(std::string prefix, const Options& options);
    // For one client of each kind, and values that are only labels. `operations` as in System.
    Registers(std::string prefix, Strings operations)
        : Registers(std::move(prefix), Options{.operations = std::move(operations)}) {}

    // Whether plan() may be called. Few calls are open on one register, which keeps its search short.
    bool has_room() const;
    Call plan(Role role, Random& random);
    bool owns(const Call& call) const { return call.key.get_ref<const std::string&>().starts_with(prefix_); }
    // Also takes a final read.
    void ended(const Call& call);

    Strings keys_in_use() const;
    Strings all_keys() const;
    // Judges those still in use. Counts the registers that were not linearizable.
    history::Count close();
    // After close(): why some could not be judged, or empty.
    const std::string& undecided() const { return undecided_; }
    // After close(): how a value was damaged, if that is why a register failed; or empty.
    const std::string& damage() const { return damage_; }

private:
    static constexpr std::size_t calls_per_key = 200;
    static constexpr std::size_t most_open_calls = 12;

    struct Register {
        std::size_t planned = 0;
        std::vector<Call> ended;
        Json last_seen;  // what a cas expects
    };

    bool has_room_at(const std::string& key) const;
    void plan_change(Call& call, Random& random);
    void judge_briefly(std::vector<Call> calls);

    std::string prefix_;
    Strings operations_;
    std::vector<std::size_t> sizes_;
    std::vector<std::vector<Call>> postponed_;  // not to be searched or explained while the clients wait
    std::string undecided_;
    std::string damage_;
    std::size_t failed_ = 0;  // only the first few are kept for a witness
    Strings current_;
    std::map<std::string, Register> in_use_;  // the current ones, and older ones with a call open or unread
    std::int64_t keys_made_ = 0;
    std::int64_t values_made_ = 0;
    history::Count violations_;
};

}  // namespace failover::workload
