#include <failover/load/engine/generator.hpp>

namespace failover::load {

void GeneratorGroup::add(std::unique_ptr<Generator> generator) {
    members_.push_back({std::move(generator)});
}

void GeneratorGroup::start(Instant zero) {
    for (const Member& member : members_) {
        member.generator->start(zero);
    }
}

void GeneratorGroup::stop() {
    for (const Member& member : members_) {
        member.generator->stop();
    }
}

void GeneratorGroup::collect(Member& member) {
    while (const auto slice = member.ended ? std::nullopt : member.generator->take()) {
        pending_[std::max(slice->index, next_)].merge(*slice);
        member.reached = slice->index;
        member.ended = slice->ended.has_value();
        ended_ = std::max(ended_, slice->ended.value_or(0us));
    }
}

std::optional<Slice> GeneratorGroup::take() {
    for (Member& member : members_) {
        collect(member);
    }
    const auto is_past = [&](const Member& member) { return member.ended || member.reached >= next_; };
    if (pending_.empty() || !std::ranges::all_of(members_, is_past)) {
        return std::nullopt;
    }
    Slice slice = std::move(pending_[next_]);
    pending_.erase(next_);
    slice.index = next_++;
    if (pending_.empty() && std::ranges::all_of(members_, &Member::ended)) {
        slice.ended = ended_;
    }
    return slice;
}

}  // namespace failover::load
