// The workload `counter`. Clients add 1 to one number, which must hold every increment that was acknowledged,
// and none that was refused or never sent.
#include <failover/workload/workload.hpp>

using namespace failover;
using namespace failover::workload;

class Counter final : public Workload {
public:
    explicit Counter(std::string key) : key_(std::move(key)) {}

    Strings kinds() const override { return {"increment", "read"}; }

    std::optional<Call> plan_set_up() override {
        return std::exchange(set_up_, true) ? std::nullopt : std::optional(Call::named("write", key_, "0"));
    }

    std::optional<Call> plan(Role role) override {
        return Call::named(role == Role::writer ? "increment" : "read", key_);
    }

    void began(const Call& call) override {
        possible_ += call.f() == "increment" ? 1 : 0;
        least_[call.invoked] = acknowledged_;
    }

    void ended(const Call& call) override {
        const std::int64_t least = least_.extract(call.invoked).mapped();
        if (call.f() == "increment") {
            acknowledged_ += call.ok() ? 1 : 0;
            possible_ -= call.completion == history::Completion::fail ? 1 : 0;
        } else if (call.f() == "read" && call.ok()) {
            check(call, least);
        }
    }

    Strings unsettled_keys() const override { return {key_}; }
    void settle(const Call& final_read) override { check(final_read, acknowledged_); }
    Strings take_garbage() override { return {key_}; }

    Judgement judge(const history::Faults& /*faults*/) override {
        return {findings_, {{"increments", acknowledged_}, {"headline", "{increments:increment} counted"}}};
    }

private:
    // `least` increments had been acknowledged when the read began.
    void check(const Call& read, std::int64_t least) {
        const std::string shown = read.value.is_string() ? read.value.get<std::string>() : "nothing";
        const std::int64_t count = parse_number<std::int64_t>(shown).value_or(-1);
        if (findings_.empty() && (count < least || count > possible_)) {
            findings_.push_back({.kind = "wrong-count",
                                 .message = "the counter read " + shown + " where it had to be from " +
                                            std::to_string(least) + " to " + std::to_string(possible_)});
        }
    }

    std::string key_;
    bool set_up_ = false;
    std::int64_t acknowledged_ = 0;
    std::int64_t possible_ = 0;                        // increments that were sent and not refused
    std::map<history::Position, std::int64_t> least_;  // by open call
    std::vector<Finding> findings_;
};

WorkloadType counter_workload() {
    return {"counter",
            "Increments one number, and checks that it counts each acknowledged increment once.",
            {"write", "increment", "read"},
            [](const Context&, const Options&, const std::string& prefix) {
                return std::make_unique<Counter>(prefix + "counter");
            }};
}
