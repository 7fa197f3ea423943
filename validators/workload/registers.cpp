#include <failover/history/check.hpp>
#include <failover/workload/registers.hpp>

namespace failover::workload {
namespace {

// No value is written twice, so without cas and append the zone test decides and no limit can be reached.
history::CheckResult check_register(const std::vector<Call>& calls, const history::CheckOptions& options) {
    return history::check(history::History::of(history::Model::linearizable_register, calls), options);
}

}  // namespace

Call Registers::plan(Role role, Random& random) {
    std::string& key = current_.at(random.below(current_.size()));
    if (key.empty()) {
        key = prefix_ + std::to_string(keys_made_++);
    }
    Call call{.function = Function::read, .key = key};
    if (role == Role::writer) {
        plan_change(call, random);
    }
    if (++in_use_[key].planned == calls_per_key) {
        key.clear();
    }
    return call;
}

void Registers::plan_change(Call& call, Random& random) {
    call.function = Function::write;
    call.value = "r" + std::to_string(values_made_++);
    const Json& last_seen = in_use_[call.key].last_seen;
    if (contains(operations_, "cas") && last_seen.is_string() && random.below(3) == 0) {
        call.function = Function::cas;
        call.value = Json::array({last_seen, call.value});
    } else if (contains(operations_, "append") && random.below(3) == 0) {
        call.function = Function::append;
    }
}

void Registers::ended(const Call& call) {
    const auto found = in_use_.find(call.key.get<std::string>());
    std::vector<Call>& calls = found->second.ended;
    calls.push_back(call);
    if (call.ok() && call.function != Function::append) {
        found->second.last_seen = call.function == Function::cas ? call.value[1] : call.value;
    }
    if (calls.size() == calls_per_key) {
        const auto result = check_register(calls, {.time_limit = 20ms, .explain = false});
        if (result.violation || !result.undecided.empty()) {
            postponed_.push_back(std::move(calls));
        }
        in_use_.erase(found);
    }
}

Strings Registers::keys_in_use() const {
    Strings keys;
    for (const auto& [key, unused] : in_use_) {
        keys.push_back(key);
    }
    return keys;
}

Strings Registers::all_keys() const {
    Strings keys;
    for (std::int64_t number = 0; number < keys_made_; ++number) {
        keys.push_back(prefix_ + std::to_string(number));
    }
    return keys;
}

history::Count Registers::close() {
    for (auto& [key, one] : std::exchange(in_use_, {})) {
        postponed_.push_back(std::move(one.ended));
    }
    const Instant deadline = Clock::now() + 1min;
    for (const std::vector<Call>& calls : std::exchange(postponed_, {})) {
        auto result = check_register(calls, {.time_limit = between(Clock::now(), deadline)});
        if (result.violation) {
            violations_.add(1, std::move(*result.violation));
        } else if (!result.undecided.empty()) {
            undecided_ = result.undecided;
        }
    }
    return std::exchange(violations_, {});
}

}  // namespace failover::workload
