#include <failover/history/diagnose.hpp>

namespace failover::history {
namespace {

template <typename Predicate>
const Operation* last_of(const Operations& operations, Predicate predicate) {
    const auto found = std::find_if(operations.rbegin(), operations.rend(),
                                    [&](const Operation* operation) { return predicate(*operation); });
    return found == operations.rend() ? nullptr : *found;
}

// How often the effect of `mutation` can be seen in `value`, up to 2.
int times_shown(const Symbols& values, Symbol value, const Operation& mutation, bool appends) {
    const std::string_view whole = values.spelling(value);
    const std::string_view part = values.spelling(mutation.value);
    if (mutation.function != Function::append) {
        const bool extended = appends && values.is_string(mutation.value) && whole.starts_with(part);
        return value == mutation.value || extended ? 1 : 0;
    }
    const std::size_t first = values.is_string(value) ? whole.find(part.substr(1), 1) : whole.npos;
    if (first == whole.npos) {
        return 0;
    }
    return part.size() > 1 && whole.find(part.substr(1), first + part.size() - 1) != whole.npos ? 2 : 1;
}

class Diagnosis {
public:
    // `culprit` is the witness's last observation.
    Diagnosis(const Symbols& values, const Operations& all, const Operations& witness,
              const Operation& culprit)
        : values_(values),
          all_(all),
          witness_(witness),
          culprit_(culprit),
          value_(culprit.observed()),
          appends_(std::ranges::count(all, Function::append, &Operation::function) > 0) {}

    Anomaly kind() const {
        const auto supplies = [&](const Operation& other) {
            return other.mutates() && &other != &culprit_ && !culprit_.precedes(other) && shown(other) > 0;
        };
        if (value_ != null_symbol && last_of(witness_, supplies) == nullptr) {
            return Anomaly::value_never_written;
        }
        if (last_of(witness_, [&](const Operation& other) { return is_repeated(other); }) != nullptr) {
            return Anomaly::duplicate;
        }
        if (const Operation* const missed =
                last_of(witness_, [&](auto& other) { return is_missed(other); })) {
            return kind_of_miss(*missed);
        }
        const auto saw_newer = [&](const Operation& other) {
            return !other.mutates() && other.precedes(culprit_) && other.value != value_;
        };
        return last_of(witness_, saw_newer) != nullptr ? Anomaly::went_backwards : Anomaly::not_linearizable;
    }

private:
    int shown(const Operation& mutation) const { return times_shown(values_, value_, mutation, appends_); }

    bool is_repeated(const Operation& append) const {
        return append.function == Function::append && shown(append) == 2 &&
               std::ranges::count_if(witness_, [&](const Operation* other) {
                   return other->mutates() && other->value == append.value;
               }) == 1;
    }

    // Acknowledged before the culprit began, after the culprit's value had been written, and yet not seen.
    bool is_missed(const Operation& mutation) const {
        if (!mutation.mutates() || !mutation.precedes(culprit_) || shown(mutation) > 0) {
            return false;
        }
        const auto came_before = [&](const Operation& other) {
            return other.precedes(mutation) &&
                   (other.value == value_ || (other.mutates() && shown(other) > 0));
        };
        return value_ == null_symbol || mutation.function == Function::append ||
               last_of(witness_, came_before) != nullptr;
    }

    Anomaly kind_of_miss(const Operation& missed) const {
        int later_reads = 0;
        for (const Operation* later : all_) {
            if (later->ok() && later->observes() && later->invoked > culprit_.invoked) {
                const bool recovered = missed.function == Function::append
                                           ? times_shown(values_, later->observed(), missed, true) > 0
                                           : later->observed() != value_;
                if (recovered) {
                    return Anomaly::stale_read;
                }
                ++later_reads;
            }
        }
        if (missed.value == null_symbol) {
            return Anomaly::deleted_value_returned;
        }
        // One last read of the value before does not show that the write is gone.
        const bool gone = value_ == null_symbol || missed.function == Function::append || later_reads > 0;
        return gone ? Anomaly::lost_write : Anomaly::stale_read;
    }

    const Symbols& values_;
    const Operations& all_;
    const Operations& witness_;
    const Operation& culprit_;
    Symbol value_;
    bool appends_;
};

}  // namespace

Violation diagnose(const History& history, const Operations& all, Operations witness) {
    // A history without a successful observation cannot fail. A cas may be there only for what it wrote.
    const Operation* culprit = last_of(witness, [](auto& other) { return !other.mutates(); });
    if (culprit == nullptr) {
        culprit = last_of(witness, [](auto& other) { return other.ok() && other.observes(); });
    }
    const Anomaly kind = Diagnosis(history.values, all, witness, *culprit).kind();
    // Show the write that the value seems to come from, although it was refused or came too late.
    const Operation* const namesake = last_of(all, [&](const Operation& other) {
        return other.mutates() && other.value == culprit->observed() && !contains(witness, &other) &&
               (other.completion == Completion::fail || culprit->precedes(other));
    });
    if (kind == Anomaly::value_never_written && namesake != nullptr && witness.size() == 1) {
        witness.push_back(namesake);
    }
    return {kind, history.unpack(witness)};
}

}  // namespace failover::history
