#include "replica.hpp"

namespace failover::zoo {

Replica::Replica(int self, Peers& peers, Bug bug, Answer answer)
    : self_(self),
      peers_(peers),
      bug_(bug),
      answer_(std::move(answer)),
      majority_(peers.size() / 2 + 1),
      corrupt_(fs::exists(unsettled_marker)) {
    for (int peer = 0; peer < peers.size(); ++peer) {
        if (peer != self) {
            others_.push_back(peer);
        }
    }
    postpone_election();
    // One that has just started gives the others time to find it.
    due_ += 2 * least_patience;
    // The bug: what the last process left is repaired in place, which must not be cut off in its turn.
    if (bug == Bug::torn_recovery && term() > 0) {
        unsettle(settling_time * 3 / 2);
    }
}

void Replica::unsettle(Duration time) {
    write_file(unsettled_marker, "");
    settles_ = now_ + time;
}

void Replica::submit(std::uint64_t request, const std::string& command) {
    // The bug: a silence that began just after a pause is blamed on the pause, and the copy is trusted.
    const bool trusts_own_copy = bug_ == Bug::forgiven_pause && role_ == Role::hopeful && woke_ &&
                                 heard_leader_ >= *woke_ && heard_leader_ < *woke_ + settling_time;
    if (role_ == Role::leader) {
        propose(command, Caller{self_, request});
    } else if (leader_ >= 0) {
        send(leader_, "submit", request, command);
    } else if (trusts_own_copy && command.starts_with("get ")) {
        answer_(request, journal_.read(split(command.substr(4), ' ')));
    } else {
        answer_(request, std::nullopt);
    }
}

void Replica::reply(const Caller& caller, const std::string& result) {
    if (caller.node == self_) {
        answer_(caller.request, result);
    } else {
        send(caller.node, "result", caller.request, result);
    }
}

Duration Replica::work() {
    constexpr Duration shortest_pause = 200ms;
    const Instant before = std::exchange(now_, Clock::now());
    woke_ = now_ - before > shortest_pause ? now_ : woke_;
    while (const std::optional<std::string> message = peers_.receive()) {
        receive(*message);
    }
    if (settles_ && now_ >= *settles_) {
        fs::remove(unsettled_marker);
        settles_.reset();
    }
    if (now_ >= due_ && role_ != Role::leader) {
        campaign(Role::hopeful);
    } else if (now_ >= due_ && !has_quorum()) {
        follow(-1);
    } else if (now_ >= due_) {
        due_ = now_ + heartbeat;
        std::ranges::for_each(others_, [this](int peer) { replicate(peer); });
    }
    return between(now_, due_) + 1ms;
}

void Replica::receive(const std::string& message) {
    std::istringstream in(message);
    std::string kind;
    int from = 0;
    std::int64_t their_term = 0;
    in >> kind >> from >> their_term;
    // The bug: only a leader takes note that a dead peer is back, but the parking outlasts its term.
    if (std::exchange(followers_[from].refused, false) && role_ == Role::leader) {
        parked_.erase(from);
    }
    if (their_term > term()) {
        const bool was_asking = role_ == Role::hopeful && kind == "outdated";
        journal_.set_vote(their_term, -1);
        was_asking ? campaign(Role::hopeful) : follow(-1);
    }
    std::uint64_t request = 0;
    std::string text;
    if (kind == "result") {
        std::getline(in >> request, text);
        answer_(request, text);
    } else if (kind == "sound" || kind == "canvass") {
        on_canvass(from, kind == "canvass", their_term, in);
    } else if (their_term < term()) {
        send(from, "outdated");
    } else if (kind == "would" || kind == "vote") {
        on_support(from, kind == "vote" ? Role::candidate : Role::hopeful);
    } else if (kind == "entries" || kind == "image") {
        follow(from);
        kind == "image" ? on_image(in) : on_entries(in);
    } else if (role_ == Role::leader && kind == "submit") {
        std::getline(in >> request >> std::ws, text);
        propose(text, Caller{from, request});
    } else if (role_ == Role::leader && kind == "position") {
        on_position(from, in);
    } else if (std::size_t offset = 0; role_ == Role::leader && kind == "more" && in >> offset) {
        send_image(from, offset);
    }
}

}  // namespace failover::zoo
