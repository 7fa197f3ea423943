#include <failover/history/ledger.hpp>

namespace failover::history {
namespace {

void keep_first(std::unique_ptr<Call>& kept, const Call& call) {
    if (!kept) {
        kept = std::make_unique<Call>(call);
    }
}

// Null pointers are left out.
Violation violation_of(Anomaly kind, std::initializer_list<const Call*> calls) {
    Violation violation{kind};
    for (const Call* call : calls) {
        if (call != nullptr) {
            violation.witness.push_back(*call);
        }
    }
    return violation;
}

}  // namespace

void Count::add(std::int64_t number, Violation example) {
    count += number;
    const auto rank = [](const Violation& violation) {
        return std::pair(violation.witness.size(), violation.witness.front().invoked);
    };
    if (!plainest || rank(example) < rank(*plainest)) {
        plainest = std::move(example);
    }
}

void Tally::note_lost_at(const std::optional<Time>& time) {
    if (time) {
        const Span span = lost_span.value_or(Span{*time, *time});
        lost_span = {std::min(span.from, *time), std::max(span.to, *time)};
    }
}

Ledger::Entry* Ledger::find(const Call& call) {
    const auto found = entries_.find(call.key.get_ref<const std::string&>());
    return found == entries_.end() ? nullptr : &found->second;
}

void Ledger::began(const Call& call) {
    if (call.function == Function::write || call.function == Function::add) {
        entries_[call.key.get<std::string>()].write = call;
    } else if (Entry* const entry = find(call); entry != nullptr && call.function == Function::remove) {
        keep_first(entry->remove, call);
    }
}

void Ledger::ended(const Call& call) {
    Entry* const entry = find(call);
    if (entry == nullptr) {
        return;
    }
    if (call.function == Function::write || call.function == Function::add) {
        entry->write = call;
        tally_.acknowledged += call.ok() ? 1 : 0;
    } else if (call.function == Function::remove) {
        *entry->remove = call;
        if (call.completion == Completion::fail) {
            delete_refused(*entry);
        }
    } else if (call.ok() && call.value.is_null()) {
        saw_nothing(*entry, call);
    } else if (call.ok()) {
        saw_value(*entry, call);
    }
}

void Ledger::saw_value(Entry& entry, const Call& read) {
    if (read.value != entry.write.value) {
        keep_first(entry.foreign, read);
        return;
    }
    if (!entry.write.ok()) {
        keep_first(entry.seen, read);
    }
    entry.misses_before_sighting = entry.misses;
    if (entry.remove && entry.remove->precedes(read)) {
        keep_first(entry.ghost, read);
        ++entry.ghosts;
    } else if (entry.gone && entry.gone->precedes(read)) {
        tally_.inconsistent.add(
            1, violation_of(Anomaly::went_backwards,
                            {&entry.write, entry.seen.get(), entry.remove.get(), entry.gone.get(), &read}));
    }
}

void Ledger::saw_nothing(Entry& entry, const Call& read) {
    const bool acknowledged = entry.write.precedes(read);
    if (!acknowledged && !(entry.seen && entry.seen->precedes(read))) {
        return;
    }
    if (entry.may_be_deleted()) {
        keep_first(entry.gone, read);
        entry.misses_if_not_deleted += acknowledged ? 1 : 0;
    } else if (acknowledged) {
        keep_first(entry.miss, read);
        ++entry.misses;
    } else {
        tally_.inconsistent.add(
            1, violation_of(Anomaly::went_backwards, {&entry.write, entry.seen.get(), &read}));
    }
}

// Reads that the delete excused while it was under way have lost their excuse.
void Ledger::delete_refused(Entry& entry) {
    if (const Kept gone = std::move(entry.gone)) {
        saw_nothing(entry, *gone);
        if (entry.miss && entry.write.precedes(*gone)) {
            entry.misses += entry.misses_if_not_deleted - 1;
        }
    }
}

void Ledger::settle(const Call& final_read) {
    Entry* const entry = find(final_read);
    if (entry == nullptr) {
        return;
    }
    const bool present = !final_read.value.is_null();
    if (entry->write.completion == Completion::info) {
        ++(present ? tally_.unknown_present : tally_.unknown_absent);
    }
    if (!present && entry->write.ok() && !entry->may_be_deleted()) {
        count_lost(*entry, final_read);
        entry->misses = entry->misses_before_sighting = 0;
    } else if (final_read.value == entry->write.value && entry->remove && entry->remove->ok()) {
        tally_.returned.add(1, violation_of(Anomaly::deleted_value_returned,
                                            {&entry->write, entry->remove.get(), &final_read}));
        tally_.note_lost_at(entry->remove->ended);
        entry->ghosts = 0;
    } else {
        ended(final_read);
    }
    count_reads(*entry);
    entries_.erase(final_read.key.get<std::string>());
}

void Ledger::count_lost(const Entry& entry, const Call& final_read) {
    tally_.lost.add(1, violation_of(Anomaly::lost_write, {&entry.write, &final_read}));
    tally_.note_lost_at(entry.write.ended);
}

void Ledger::count_reads(const Entry& entry) {
    if (entry.foreign) {
        tally_.unwritten.add(1,
                             violation_of(Anomaly::value_never_written, {&entry.write, entry.foreign.get()}));
    } else if (entry.seen && entry.write.completion == Completion::fail) {
        tally_.unwritten.add(1, violation_of(Anomaly::value_never_written, {&entry.write, entry.seen.get()}));
    }
    if (entry.misses > 0) {
        const Violation missed = violation_of(Anomaly::stale_read, {&entry.write, entry.miss.get()});
        // If the value was never read again, nothing tells a stale read from a lost write.
        if (entry.misses_before_sighting > 0) {
            tally_.stale.add(entry.misses_before_sighting, missed);
        } else {
            tally_.inconsistent.add(entry.misses, missed);
        }
    }
    if (entry.ghosts > 0) {
        tally_.stale.add(entry.ghosts, violation_of(Anomaly::stale_read,
                                                    {&entry.write, entry.remove.get(), entry.ghost.get()}));
    }
}

Strings Ledger::keys() const {
    Strings keys;
    for (const auto& [key, entry] : entries_) {
        keys.push_back(key);
    }
    return keys;
}

Tally Ledger::close() {
    for (const auto& [key, entry] : entries_) {
        count_reads(entry);
    }
    entries_.clear();
    return std::exchange(tally_, {});
}

}  // namespace failover::history
