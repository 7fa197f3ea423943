// How a replica becomes the leader, and stops being it.
#include "replica.hpp"

namespace failover::zoo {

void Replica::postpone_election() {
    due_ = now_ + least_patience + Duration(random_.below(least_patience.count() * 2 / 3));
}

void Replica::follow(int leader) {
    role_ = Role::follower;
    leader_ = leader;
    heard_leader_ = leader >= 0 ? now_ : heard_leader_;
    callers_.clear();
    postpone_election();
}

// A hopeful only sounds the others out, so that a replica which was cut off does not depose a good leader.
void Replica::campaign(Role role) {
    follow(-1);
    role_ = role;
    supporters_ = {self_};
    if (role == Role::candidate) {
        journal_.set_vote(term() + 1, self_);
    }
    for (const int peer : others_) {
        send(peer, role == Role::candidate ? "canvass" : "sound", journal_.last(), knows_of_crash());
    }
}

void Replica::on_canvass(int from, bool binding, std::int64_t their_term, std::istream& in) {
    Position theirs;
    bool hurried = false;
    in >> theirs >> hurried;
    // The bug: after a crash only the low bits of the indexes are compared, so far behind looks like ahead.
    const bool wraps = bug_ == Bug::hurried_election && (hurried || knows_of_crash()) &&
                       theirs.term == journal_.last().term &&
                       std::abs(theirs.index - journal_.last().index) > 16;
    // The bug: after a start, the log's end is not looked up until a leader has been heard.
    const bool blind = bug_ == Bug::blind_vote && heard_leader_ == Instant() && role_ != Role::leader;
    if (their_term < term()) {
        send(from, "outdated");
    } else if ((theirs < journal_.last()) != wraps && !blind) {
        return;
    } else if (!binding && role_ != Role::leader && now_ - heard_leader_ >= least_patience) {
        send(from, "would");
    } else if (binding && (journal_.vote() < 0 || journal_.vote() == from)) {
        journal_.set_vote(term(), from);
        postpone_election();
        send(from, "vote");
    }
}

void Replica::on_support(int from, Role wanted) {
    if (role_ == wanted && supporters_.insert(from).second && supporters_.size() >= majority_) {
        role_ == Role::hopeful ? campaign(Role::candidate) : lead();
    }
}

void Replica::lead() {
    role_ = Role::leader;
    leader_ = self_;
    heard_leader_ = now_;
    due_ = now_ + heartbeat;
    for (const int peer : others_) {
        followers_[peer] = {.last = journal_.last(), .heard = now_};
    }
    // Only an entry of its own term lets it commit the earlier ones.
    propose("nothing", std::nullopt);
}

bool Replica::knows_of_crash() const {
    return std::ranges::any_of(followers_, [](const auto& peer) { return peer.second.refused; });
}

bool Replica::has_quorum() const {
    const std::size_t heard = std::ranges::count_if(others_, [this](int peer) {
        const Follower& follower = followers_.at(peer);
        return now_ - follower.heard < 2 * least_patience ||
               (bug_ == Bug::dead_peer_quorum && follower.refused);
    });
    return heard + 1 >= majority_;
}

}  // namespace failover::zoo
