#include <failover/workload/overwrites.hpp>
#include <failover/workload/values.hpp>

namespace failover::workload {
namespace {

constexpr std::size_t most_overwritten_keys = 20'000;

history::Violation violation_among(history::Anomaly kind, std::initializer_list<const Call*> calls) {
    history::Violation violation{kind};
    for (const Call* call : calls) {
        if (call != nullptr) {
            violation.witness.push_back(*call);
        }
    }
    return violation;
}

void add_count(history::Count& total, history::Count& part) {
    if (part.plainest) {
        total.add(part.count, std::move(*part.plainest));
    }
}

// Compare-and-set costs a server several times what a write does. Unthrottled, it would set the pace.
std::size_t cas_spacing_of(const Options& options) {
    if (!contains(options.operations, "cas")) {
        return 0;
    }
    return options.pace == Time::zero() ? 4 : 1;
}

}  // namespace

Overwrites::Overwrites(std::string prefix, const Options& options)
    : prefix_(std::move(prefix)), sizes_(options.value_sizes), cas_spacing_(cas_spacing_of(options)) {}

std::size_t Overwrites::index_of(const Call& call) const {
    const std::string_view key = call.key.get_ref<const std::string&>();
    return parse_number<std::size_t>(key.substr(prefix_.size())).value_or(0);
}

std::string Overwrites::value_numbered(std::size_t index, std::int64_t number) const {
    return sized_value('c' + std::to_string(index) + '-' + std::to_string(number), sizes_);
}

std::optional<Call> Overwrites::plan_change(Random& random) {
    constexpr std::size_t fewest_idle = 4;
    if (idle_.size() < fewest_idle && keys_.size() < most_overwritten_keys) {
        idle_.push_back(keys_.size());
        keys_.emplace_back();
    }
    if (idle_.empty()) {
        return std::nullopt;
    }
    std::swap(idle_[random.below(idle_.size())], idle_.back());
    const std::size_t index = idle_.back();
    idle_.pop_back();
    const std::int64_t number = keys_[index].acknowledged.number;
    Call call{.function = Function::write,
              .key = prefix_ + std::to_string(index),
              .value = value_numbered(index, number + 1)};
    if (uses_cas(index) && number > 0) {
        call.function = Function::cas;
        Json::array_t pair(2);
        pair[0] = value_numbered(index, number);
        pair[1] = std::move(call.value);
        call.value = std::move(pair);
    }
    return call;
}

std::optional<Call> Overwrites::plan_read(Random& random) const {
    if (keys_.empty()) {
        return std::nullopt;
    }
    const std::size_t index = random.below(2) == 0 ? changed_last_ : random.below(keys_.size());
    return Call{.key = prefix_ + std::to_string(index)};
}

void Overwrites::began(const Call& call) {
    Key& key = keys_.at(index_of(call));
    if (call.function == Function::read) {
        open_reads_[call.invoked] = {key.acknowledged, key.seen};
    } else {
        key.attempt = std::make_shared<Call>(call);
    }
}

void Overwrites::ended(const Call& call) {
    const std::size_t index = index_of(call);
    if (call.function != Function::read) {
        change_ended(index, call);
        return;
    }
    const Floor floor = std::move(open_reads_.extract(call.invoked).mapped());
    if (const auto number = call.ok() ? number_shown(index, call) : std::nullopt) {
        compare(keys_[index], *number, floor, call);
    }
}

// A key that is not made idle again is given up: it keeps its value for the final read.
void Overwrites::change_ended(std::size_t index, const Call& change) {
    constexpr int most_refusals = 8;
    constexpr std::int64_t well_used = 50;
    Key& key = keys_[index];
    // The rest of the call is as it was when it began.
    key.attempt->completion = change.completion;
    key.attempt->completed = change.completed;
    key.attempt->ended = change.ended;
    key.attempt->node = change.node;
    key.attempt->error = change.error;
    if (change.ok()) {
        key.acknowledged = {key.acknowledged.number + 1, std::move(key.attempt)};
        key.refusals = 0;
        ++tally_.acknowledged;
        changed_last_ = index;
        idle_.push_back(index);
    } else if (change.completion == history::Completion::fail) {
        if (key.seen.number > key.acknowledged.number) {
            count_unwritten(key, *key.seen.call);
        }
        // After a lost change, every compare-and-set of the key is refused.
        if (change.function != Function::cas || ++key.refusals < most_refusals) {
            idle_.push_back(index);
        }
    } else if (keys_.size() < most_overwritten_keys / 2) {
        // A server may just have crashed. Plain writes would cover up whatever it lost.
        std::erase_if(idle_, [&](std::size_t other) {
            return !uses_cas(other) && keys_[other].acknowledged.number >= well_used;
        });
    }
}

std::optional<std::int64_t> Overwrites::number_shown(std::size_t index, const Call& read) {
    if (read.value.is_null()) {
        return 0;
    }
    Key& key = keys_[index];
    const std::string_view value = read.value.get_ref<const std::string&>();
    const std::string_view digits = value.substr(value.find('-') + 1);
    const std::int64_t number = parse_number<std::int64_t>(digits.substr(0, digits.find('~'))).value_or(0);
    const bool pending = key.attempt && key.attempt->completion == history::Completion::info;
    if (number < 1 || number > key.acknowledged.number + (pending ? 1 : 0) ||
        value != value_numbered(index, number)) {
        count_unwritten(key, read);
        return std::nullopt;
    }
    if (number > std::max(key.acknowledged.number, key.seen.number)) {
        key.seen = {number, std::make_shared<const Call>(read)};
    }
    return number;
}

void Overwrites::count_unwritten(Key& key, const Call& read) {
    if (!std::exchange(key.foreign, true)) {
        tally_.unwritten.add(1, violation_among(history::Anomaly::value_never_written,
                                                {key.acknowledged.call.get(), key.attempt.get(), &read}));
    }
}

void Overwrites::compare(Key& key, std::int64_t number, const Floor& floor, const Call& read) {
    if (number >= key.newest_missed) {
        key.misses_before_sighting = key.misses;
    }
    if (number < floor.acknowledged.number) {
        if (key.misses++ == 0) {
            key.miss = violation_among(history::Anomaly::stale_read, {floor.acknowledged.call.get(), &read});
        }
        key.newest_missed = std::max(key.newest_missed, floor.acknowledged.number);
    } else if (number < floor.seen.number) {
        tally_.inconsistent.add(
            1, violation_among(history::Anomaly::went_backwards,
                               {floor.acknowledged.call.get(), floor.seen.call.get(), &read}));
    }
}

void Overwrites::settle(const Call& final_read) {
    const std::size_t index = index_of(final_read);
    const std::optional<std::int64_t> number = number_shown(index, final_read);
    if (!number) {
        return;
    }
    Key& key = keys_[index];
    if (key.attempt && key.attempt->completion == history::Completion::info) {
        ++(*number > key.acknowledged.number ? tally_.unknown_present : tally_.unknown_absent);
    }
    if (*number >= key.acknowledged.number) {
        compare(key, *number, {key.acknowledged, key.seen}, final_read);
        return;
    }
    tally_.lost.add(
        key.acknowledged.number - *number,
        violation_among(history::Anomaly::lost_write, {key.acknowledged.call.get(), &final_read}));
    tally_.note_lost_at(key.acknowledged.call->ended);
    // The reads that missed only what is lost are part of that loss.
    key.misses = key.misses_before_sighting;
}

Strings Overwrites::keys() const {
    Strings names;
    for (std::size_t index = 0; index < keys_.size(); ++index) {
        names.push_back(prefix_ + std::to_string(index));
    }
    return names;
}

void Overwrites::close(history::Tally& tally) {
    for (Key& key : keys_) {
        // If the change was never read again, nothing tells a stale read from a lost write.
        if (key.miss && key.misses_before_sighting > 0) {
            tally_.stale.add(key.misses_before_sighting, *key.miss);
        } else if (key.miss && key.misses > 0) {
            tally_.inconsistent.add(key.misses, *key.miss);
        }
        key.miss.reset();
    }
    history::Tally own = std::exchange(tally_, {});
    tally.acknowledged += own.acknowledged;
    tally.unknown_present += own.unknown_present;
    tally.unknown_absent += own.unknown_absent;
    add_count(tally.lost, own.lost);
    add_count(tally.stale, own.stale);
    add_count(tally.unwritten, own.unwritten);
    add_count(tally.inconsistent, own.inconsistent);
    if (own.lost_span) {
        tally.note_lost_at(own.lost_span->from);
        tally.note_lost_at(own.lost_span->to);
    }
}

}  // namespace failover::workload
