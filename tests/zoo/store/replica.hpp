// One member of a replicated store: Raft with pre-votes, where a follower whose log differs from the
// leader's, or is far behind it, gets a whole image. Reads go through the log too. Belongs to one thread.
#pragma once

#include <set>

#include <failover/base/random.hpp>
#include <failover/base/time.hpp>

#include "bugs.hpp"
#include "journal.hpp"
#include "peers.hpp"

namespace failover::zoo {

class Replica {
public:
    // Gets a request's number and its result, or nothing if there is no leader. Some get no answer at all.
    using Answer = std::function<void(std::uint64_t, const std::optional<std::string>&)>;

    // `peers` must outlive this object.
    Replica(int self, Peers& peers, Bug bug, Answer answer);

    void submit(std::uint64_t request, const std::string& command);
    // Takes in what the peers sent and does what is due. Returns how long it may be left alone.
    Duration work();

    int self() const { return self_; }
    int leader() const { return leader_; }  // -1: none is known
    std::int64_t term() const { return journal_.term(); }
    bool corrupt() const { return corrupt_; }

private:
    enum class Role { follower, hopeful, candidate, leader };

    // What a leader knows of a follower.
    struct Follower {
        Position last;  // as it last said
        std::int64_t matched = 0;
        Instant heard;
        bool refused = false;  // nothing listens there
        std::string image;     // on its way
        Position image_end;
        std::uint64_t image_id = 0;
        Instant image_moved;
    };

    struct Caller {
        int node;
        std::uint64_t request;
    };

    template <typename... Parts>
    void send(int peer, std::string_view kind, const Parts&... parts) {
        std::ostringstream message;
        message << kind << ' ' << self_ << ' ' << term();
        ((message << ' ' << parts), ...);
        if (!peers_.send(peer, message.str())) {
            followers_[peer].refused = true;
        }
    }

    void unsettle(Duration time);
    void receive(const std::string& message);
    void reply(const Caller& caller, const std::string& result);

    // election.cpp
    void follow(int leader);
    void postpone_election();
    void campaign(Role role);
    void on_canvass(int from, bool binding, std::int64_t their_term, std::istream& in);
    void on_support(int from, Role wanted);
    void lead();
    bool knows_of_crash() const;
    bool has_quorum() const;

    // replication.cpp
    void propose(const std::string& command, const std::optional<Caller>& caller);
    void replicate(int peer);
    void send_image(int peer, std::size_t offset);
    void on_entries(std::istream& in);
    void on_image(std::istream& in);
    void on_position(int from, std::istream& in);
    void commit();
    void apply_through(std::int64_t index);

    static constexpr Duration heartbeat = 15ms;
    static constexpr Duration least_patience = 60ms;
    static constexpr Duration settling_time = 100ms;  // of what a bug leaves half done
    static constexpr const char* unsettled_marker = "unsettled";

    int self_;
    Peers& peers_;
    Bug bug_;
    Answer answer_;
    Journal journal_{"journal"};
    Random random_{std::random_device()()};
    std::size_t majority_;
    std::vector<int> others_;

    Role role_ = Role::follower;
    int leader_ = -1;
    Instant now_ = Clock::now();
    Instant due_;  // the next heartbeat, or the next election
    Instant heard_leader_;
    std::set<int> supporters_;
    std::map<int, Follower> followers_;
    std::map<std::int64_t, Caller> callers_;  // by the index of their entry
    std::string arriving_image_;
    std::uint64_t arriving_id_ = 0;

    std::optional<Instant> woke_;  // from a pause
    std::optional<Instant> settles_;
    std::set<int> parked_;  // dead followers, which are sent nothing until they are back
    bool corrupt_;
};

}  // namespace failover::zoo
