#include <failover/history/check.hpp>
#include <failover/workload/registers.hpp>
#include <failover/workload/values.hpp>

namespace failover::workload {
namespace {

// No value is written twice, so without cas and append the zone test decides. With them it takes the search.
history::CheckResult check_register(const std::vector<Call>& calls, const history::CheckOptions& options) {
    return history::check(history::History::of(history::Model::linearizable_register, calls), options);
}

// Whether changes were acknowledged, and no call could have seen any of them.
bool is_unread(const std::vector<Call>& calls) {
    const auto change = std::ranges::find_if(
        calls, [](const Call& call) { return call.ok() && call.function != Function::read; });
    return change != calls.end() && std::ranges::none_of(calls, [&](const Call& call) {
               return call.ok() && call.function == Function::read &&
                      (change->precedes(call) || !call.value.is_null());
           });
}

}  // namespace

// A quarter of the calls go to registers, so each has about four open when every client is busy.
Registers::Registers(std::string prefix, const Options& options)
    : prefix_(std::move(prefix)),
      operations_(options.operations),
      sizes_(options.value_sizes),
      current_(std::max<std::size_t>(2, 2 * options.client_count * options.routes.size() / 16)) {}

bool Registers::has_room_at(const std::string& key) const {
    const auto found = in_use_.find(key);
    return found == in_use_.end() || found->second.planned - found->second.ended.size() < most_open_calls;
}

bool Registers::has_room() const {
    return std::ranges::any_of(current_, [this](const std::string& key) { return has_room_at(key); });
}

Call Registers::plan(Role role, Random& random) {
    std::size_t place = random.below(current_.size());
    for (std::size_t tried = 1; tried < current_.size() && !has_room_at(current_[place]); ++tried) {
        place = (place + 1) % current_.size();
    }
    std::string& key = current_[place];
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
    call.value = sized_value("r" + std::to_string(values_made_++), sizes_);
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
    // A damaged value has a space in its short form, and cannot be sent again.
    const Json& value = call.function == Function::cas ? call.value[1] : call.value;
    if (call.ok() && call.function != Function::append &&
        (value.is_null() || value.get_ref<const std::string&>().find(' ') == std::string::npos)) {
        found->second.last_seen = value;
    }
    // A register whose changes nobody read waits for the final read.
    constexpr std::size_t most_waiting = 500;
    if (calls.size() == calls_per_key &&
        (!is_unread(calls) || in_use_.size() > current_.size() + most_waiting)) {
        judge_briefly(std::move(calls));
        in_use_.erase(found);
    }
}

void Registers::judge_briefly(std::vector<Call> calls) {
    constexpr std::size_t most_explained = 100;
    const auto result = check_register(calls, {.time_limit = 20ms, .explain = false});
    if (result.violation && ++failed_ > most_explained) {
        ++violations_.count;
    } else if (result.violation || !result.undecided.empty()) {
        postponed_.push_back(std::move(calls));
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
            if (damage_.empty() && result.violation->kind == history::Anomaly::value_never_written) {
                damage_ = describe_damage(result.violation->witness.front(), calls);
            }
            violations_.add(1, std::move(*result.violation));
        } else if (!result.undecided.empty()) {
            undecided_ = result.undecided;
        }
    }
    return std::exchange(violations_, {});
}

}  // namespace failover::workload
