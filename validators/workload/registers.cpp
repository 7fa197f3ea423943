#include <failover/history/check.hpp>
#include <failover/workload/registers.hpp>

namespace failover::workload {

Call Registers::plan(Role role, Random& random) {
    std::string& key = current_.at(random.below(current_.size()));
    if (key.empty()) {
        key = prefix_ + std::to_string(keys_made_++);
    }
    Call call{.function = Function::read, .key = key};
    if (role == Role::writer) {
        call.function = Function::write;
        call.value = "r" + std::to_string(values_made_++);
    }
    if (++in_use_[key].planned == calls_per_key) {
        key.clear();
    }
    return call;
}

void Registers::ended(const Call& call) {
    const auto found = in_use_.find(call.key.get<std::string>());
    std::vector<Call>& calls = found->second.ended;
    calls.push_back(call);
    if (calls.size() == calls_per_key) {
        judge(std::move(calls));
        in_use_.erase(found);
    }
}

// No value is written twice, so the zone test decides and no limit can be reached.
void Registers::judge(std::vector<Call> calls) {
    auto result =
        history::check(history::History::of(history::Model::linearizable_register, std::move(calls)));
    if (result.violation) {
        violations_.add(1, std::move(*result.violation));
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
        judge(std::move(one.ended));
    }
    return std::exchange(violations_, {});
}

}  // namespace failover::workload
