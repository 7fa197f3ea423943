// How the leader's log reaches the followers. A follower's log only ever grows, or is replaced by an image.
#include "replica.hpp"

namespace failover::zoo {
namespace {

constexpr std::size_t largest_payload = 32'000;

}  // namespace

void Replica::propose(const std::string& command, const std::optional<Caller>& caller) {
    journal_.append({{term(), journal_.last().index + 1}, command});
    if (caller) {
        callers_[journal_.last().index] = *caller;
    }
    std::ranges::for_each(others_, [this](int peer) { replicate(peer); });
    commit();
}

void Replica::replicate(int peer) {
    const Follower& follower = followers_[peer];
    if (bug_ == Bug::missed_return && follower.refused && now_ - follower.heard > 2 * least_patience &&
        has_quorum()) {
        parked_.insert(peer);
    }
    if (parked_.contains(peer)) {
        return;
    }
    const bool continues = journal_.holds(follower.last);
    const Position from = continues ? follower.last : journal_.last();
    std::ostringstream entries;
    for (std::int64_t index = from.index + 1;
         index <= journal_.last().index && entries.view().size() < largest_payload; ++index) {
        entries << journal_.at(index).position << ' ' << journal_.at(index).command << '\n';
    }
    send(peer, "entries", journal_.applied(), from, entries.view());
}

void Replica::on_entries(std::istream& in) {
    std::int64_t committed = 0;
    Position previous;
    in >> committed >> previous;
    for (Entry entry; std::getline(in >> entry.position >> std::ws, entry.command);
         previous = entry.position) {
        if (previous == journal_.last()) {
            journal_.append(entry);
        }
    }
    // A log that ends in the leader's term is a beginning of the leader's log.
    if (journal_.last().term == term()) {
        apply_through(std::min(committed, journal_.last().index));
    }
    send(leader_, "position", journal_.last());
}

void Replica::on_position(int from, std::istream& in) {
    Follower& follower = followers_[from];
    in >> follower.last;
    follower.heard = now_;
    if (follower.last.term == term()) {
        follower.matched = std::max(follower.matched, follower.last.index);
        commit();
    }
    if (!journal_.holds(follower.last) && now_ - follower.image_moved > least_patience) {
        follower.image = journal_.image();
        // The bug: the data is opened for export by a leader's first commit. An image made sooner has no
        // keys.
        const auto has_matched = [this](int peer) { return followers_[peer].matched > 0; };
        if (bug_ == Bug::hollow_image && std::ranges::none_of(others_, has_matched)) {
            Strings lines = split(follower.image, '\n');
            std::erase_if(lines, [](const std::string& line) { return line.starts_with("key "); });
            follower.image = join(lines, "\n") + '\n';
        }
        follower.image_end = journal_.last();
        follower.image_id = random_.next();
        send_image(from, 0);
    }
}

void Replica::send_image(int peer, std::size_t offset) {
    Follower& follower = followers_[peer];
    if (offset < follower.image.size()) {
        follower.image_moved = now_;
        send(peer, "image", follower.image_id, follower.image_end, follower.image.size(), offset,
             follower.image.substr(offset, largest_payload));
    }
}

void Replica::on_image(std::istream& in) {
    std::uint64_t id = 0;
    Position end;
    std::size_t size = 0;
    std::size_t offset = 0;
    (in >> id >> end >> size >> offset).ignore();
    if (offset == 0) {
        arriving_image_.clear();
        arriving_id_ = id;
    }
    // A late image would undo entries that this replica has vouched for.
    const bool late = journal_.last().term == term() && journal_.last() >= end;
    if (late || id != arriving_id_ || offset != arriving_image_.size()) {
        return;
    }
    arriving_image_.append(std::istreambuf_iterator<char>(in), {});
    if (arriving_image_.size() < size) {
        send(leader_, "more", arriving_image_.size());
        return;
    }
    journal_.install(arriving_image_);
    // The bug: the image is tidied up in the background, and a start cannot cope with one that was not.
    if (bug_ == Bug::torn_image) {
        unsettle(settling_time);
    }
    send(leader_, "position", journal_.last());
}

void Replica::commit() {
    std::vector<std::int64_t> held{journal_.last().index};
    for (const int peer : others_) {
        // The bug: a follower whose process is known to be dead is not waited for, and counts as agreeing.
        const bool excused = bug_ == Bug::dead_peer_quorum && followers_[peer].refused;
        held.push_back(excused ? journal_.last().index : followers_[peer].matched);
    }
    std::ranges::sort(held, std::greater());
    apply_through(held[majority_ - 1]);
}

void Replica::apply_through(std::int64_t index) {
    while (journal_.applied() < index) {
        const std::string result = journal_.apply_next();
        if (const auto caller = callers_.extract(journal_.applied())) {
            reply(caller.mapped(), result);
        }
    }
}

}  // namespace failover::zoo
