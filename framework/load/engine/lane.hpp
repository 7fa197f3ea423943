// One sending thread. It shares no lock with any other and writes to no file: its figures leave through
// rings.
#pragma once

#include <queue>
#include <thread>

#include <failover/load/engine/generator.hpp>
#include <failover/load/engine/user.hpp>

struct epoll_event;

namespace failover::load {

class Lane final : public Generator {
public:
    // `plan` and `sample_log` outlive it. `sample_log` may be null.
    Lane(const Plan& plan, Share share, const Routes& routes, SampleRing* sample_log);

    void start(Instant zero) override;
    void stop() override { thread_.request_stop(); }
    std::optional<Slice> take() override { return slices_.pop(); }

private:
    void run(const std::stop_token& stop);
    void send_until_end(const std::stop_token& stop);
    void wind_up();

    void start_due_requests();
    void start_free_users();
    void give_up_overdue(Micros due_before);
    Micros take_due_time();
    bool owes_requests() const { return plan_.paced && next_due_ < end_; }
    // Calls `step` on a user, and frees the user if that finished its request.
    template <typename Step>
    void drive(User& user, const Step& step);

    Micros next_wake() const;
    void wait_and_read(Micros wake);
    void check_deadlines();
    void roll_slice();

    const Plan& plan_;
    const Share share_;
    const Profile profile_;
    LaneState state_;
    std::deque<User> users_;

    Micros now_{};   // as of the last wake
    Micros end_;     // nothing falls due from here on
    Micros cutoff_;  // nor is any reply awaited from here on
    std::uint64_t next_request_;
    Micros next_due_;
    std::size_t busy_ = 0;
    std::deque<User*> free_;
    using Sleeper = std::pair<Micros, User*>;
    std::priority_queue<Sleeper, std::vector<Sleeper>, std::greater<>> sleepers_;
    Place unsent_place_;
    Micros next_drain_{};
    bool caught_up_ = true;
    Micros cpu_time_{};

    Ring<Slice, 64> slices_;
    std::jthread thread_;
};

}  // namespace failover::load
