// A few keys that every client overwrites and reads. Each is judged and forgotten after a fixed number of
// calls, so that an unknown write which lands later lands where nobody looks. An instance belongs to one
// thread at a time.
#pragma once

#include <failover/base/random.hpp>
#include <failover/workload/scheme.hpp>

namespace failover::workload {

class Registers {
public:
    explicit Registers(std::string prefix) : prefix_(std::move(prefix)) {}

    Call plan(Role role, Random& random);
    bool owns(const Call& call) const { return call.key.get_ref<const std::string&>().starts_with(prefix_); }
    // Also takes a final read.
    void ended(const Call& call);

    Strings keys_in_use() const;
    Strings all_keys() const;
    // Judges those still in use. Counts the registers that were not linearizable.
    history::Count close();

private:
    static constexpr std::size_t calls_per_key = 200;

    struct Register {
        std::size_t planned = 0;
        std::vector<Call> ended;
    };

    void judge(std::vector<Call> calls);

    std::string prefix_;
    std::array<std::string, 2> current_;
    std::map<std::string, Register> in_use_;  // the current ones, and older ones with a call still open
    std::int64_t keys_made_ = 0;
    std::int64_t values_made_ = 0;
    history::Count violations_;
};

}  // namespace failover::workload
