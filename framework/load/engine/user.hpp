// One of a plan's `connections`: it makes one request at a time, and keeps a connection for each route.
// It belongs to its lane's thread, and records each request that it finishes.
#pragma once

#include <failover/load/engine/lane_state.hpp>

namespace failover::load {

class User {
public:
    // What the lane's poll reports on.
    struct Link {
        User* user;
        Route* route;
        std::size_t peer;
        std::optional<Connection> connection;
        bool answered = false;    // this connection has brought a reply
        std::size_t sampler = 0;  // the last to use it
    };

    User(LaneState& lane, std::size_t number);
    User(const User&) = delete;
    User& operator=(const User&) = delete;

    std::size_t number() const { return sample_.user; }
    bool busy() const { return active_ != nullptr; }
    // Both only while busy.
    const Sample& request() const { return sample_; }
    Micros deadline() const { return deadline_; }
    // After a request: when the next could be sent, if this one found every server down.
    Micros blocked_until() const { return blocked_until_; }

    // Each of these four may finish the request.
    void begin(Micros due, Micros now);
    void on_event(Link& link, std::uint32_t events);
    void time_out();
    void abandon();

    // Gives up its connections. For an idle user.
    void hang_up();

private:
    const Sampler& sampler() const { return lane_.plan.samplers[sample_.sampler]; }
    void set_deadline(Micros deadline);

    void connect();
    void start_sending(Micros now);
    void send();
    void receive();
    void on_answer(Micros arrived, std::size_t extra_bytes);
    void on_failure(const RequestFailed& failure);
    void finish(Micros time, const RequestFailed* failure);

    void read_strays(Link& link);
    void leave_peer(Link& link, const RequestFailed& failure);
    void close(Link& link, bool drain);

    LaneState& lane_;
    std::vector<Link> links_;
    Place place_;
    std::unique_ptr<ReplyReader> reader_;
    std::string scratch_;
    Micros blocked_until_{};

    // The request in progress.
    Link* active_ = nullptr;
    Sample sample_;
    std::string_view unsent_;
    bool connecting_ = false;
    std::size_t peers_tried_ = 0;
    Micros deadline_{};
};

}  // namespace failover::load
