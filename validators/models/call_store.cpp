#include <failover/history/history.hpp>
#include <failover/models/call_store.hpp>

namespace failover::models {

Atom Atoms::of(const Json& value) {
    const std::optional<std::int64_t> number = integer_in(value);
    if (number && stands_for_itself(*number)) {
        return *number;
    }
    return of_symbol(number ? symbols_.from_json(*number) : symbols_.from_json(value));
}

Json Atoms::to_json(Atom atom) const {
    return stands_for_itself(atom) ? Json(atom)
                                   : symbols_.to_json(static_cast<history::Symbol>(atom - first_symbol));
}

Index CallStore::add(const Call& call) {
    if (calls_.empty()) {
        key_ = call.key;
    }
    calls_.push_back({.began = call.began.value_or(history::Operation::no_time),
                      .ended = call.ended.value_or(history::Operation::no_time),
                      .process = atoms_.of(call.process),
                      .invoked = call.invoked,
                      .completed = call.completed,
                      .node = call.node.empty()
                                  ? history::null_symbol
                                  : atoms_.symbols().from_spelling(history::string_mark + call.node),
                      .completion = call.completion,
                      .final = call.final});
    return size() - 1;
}

Call CallStore::unpack(Index index, std::string function, Json value) const {
    const StoredCall& stored = calls_[index];
    Call call = Call::named(std::move(function), key_, std::move(value));
    call.process = atoms_.to_json(stored.process);
    call.completion = stored.completion;
    call.invoked = stored.invoked;
    call.completed = stored.completed;
    call.final = stored.final;
    if (stored.began != history::Operation::no_time) {
        call.began = stored.began;
    }
    if (stored.ended != history::Operation::no_time) {
        call.ended = stored.ended;
    }
    if (stored.node != history::null_symbol) {
        call.node = atoms_.symbols().spelling(stored.node).substr(1);
    }
    return call;
}

}  // namespace failover::models
