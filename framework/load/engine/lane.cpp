#include <cmath>

#include <sys/epoll.h>
#include <sys/prctl.h>

#include <failover/base/error.hpp>
#include <failover/load/engine/lane.hpp>

namespace failover::load {
namespace {

constexpr Micros grace_after_stop = 1s;
// How often deadlines and draining connections are looked at, and users that a stage leaves out.
constexpr Micros sweep_interval = 5ms;
constexpr Micros parking_time = 20ms;
// Waking later than this, or queueing for longer, is the generator holding the load back.
constexpr Micros tolerated_delay = 20ms;
// Bounds one turn of the loop, so that replies are read while requests pile up.
constexpr std::size_t most_in_a_turn = 256;

Micros thread_cpu_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + Micros(time.tv_nsec / 1000);
}

}  // namespace

Lane::Lane(const Plan& plan, Share share, const Routes& routes, SampleRing* sample_log)
    : plan_(plan),
      share_(share),
      profile_(plan.stages),
      state_(plan, share, routes, sample_log),
      end_(plan.duration > 0ms ? plan.duration : never),
      cutoff_(end_ + std::ranges::max_element(plan.samplers, {}, &Sampler::timeout)->timeout),
      next_request_(share.index),
      next_due_(profile_.due_time(static_cast<double>(share.index))) {
    for (std::size_t number = share.index; number < plan.connections; number += share.count) {
        free_.push_back(&users_.emplace_back(state_, number));
    }
}

void Lane::start(Instant zero) {
    state_.clock = RunClock(zero);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Lane::run(const std::stop_token& stop) {
    // The default slack of 50 us would be added to each paced request's latency.
    prctl(PR_SET_TIMERSLACK, 1000);
    try {
        send_until_end(stop);
        wind_up();
    } catch (const std::exception& error) {
        state_.slice.problems.push_back(std::string("a sending thread broke: ") + error.what());
    }
    state_.slice.ended = std::min(end_, now_);
    if (wait_for([&] { return !slices_.full(); }, 10s)) {
        slices_.push(std::move(state_.slice));
    }
}

void Lane::send_until_end(const std::stop_token& stop) {
    now_ = state_.clock.align();
    while (now_ < end_ || (now_ < cutoff_ && (busy_ > 0 || owes_requests()))) {
        if (stop.stop_requested()) {
            end_ = std::min(end_, now_);
            cutoff_ = std::min(cutoff_, now_ + grace_after_stop);
        }
        if (plan_.paced) {
            start_due_requests();
        } else {
            start_free_users();
        }
        wait_and_read(next_wake());
        check_deadlines();
    }
}

void Lane::wind_up() {
    give_up_overdue(never);
    for (User& user : users_) {
        if (user.busy()) {
            drive(user, [&] { user.abandon(); });
        }
        user.hang_up();
    }
    const Micros deadline = state_.clock.now() + grace_after_stop;
    while (!state_.drain.empty() && now_ < deadline) {
        wait_and_read(now_ + sweep_interval);
    }
}

template <typename Step>
void Lane::drive(User& user, const Step& step) {
    busy_ -= user.busy() ? 1 : 0;
    step();
    if (user.busy()) {
        ++busy_;
        return;
    }
    // At a fixed rate a user never rests: a request that finds every server down fails at once.
    const Micros rested = std::max(now_ + plan_.think, user.blocked_until());
    if (plan_.paced || rested <= now_) {
        free_.push_back(&user);
    } else {
        sleepers_.emplace(rested, &user);
    }
}

Micros Lane::take_due_time() {
    next_request_ += share_.count;
    return std::exchange(next_due_, profile_.due_time(static_cast<double>(next_request_)));
}

// The requests that are due but not sent are only a range of numbers, so a stall costs no memory.
void Lane::start_due_requests() {
    give_up_overdue(now_ - plan_.timeout);
    for (std::size_t turn = 0; turn < most_in_a_turn && !free_.empty() && owes_requests(); ++turn) {
        const Micros now = state_.clock.now();
        if (next_due_ > now) {
            return;
        }
        User& user = *free_.front();
        free_.pop_front();
        drive(user, [&] { user.begin(take_due_time(), now); });
    }
}

void Lane::give_up_overdue(Micros due_before) {
    while (owes_requests() && next_due_ < due_before) {
        const Micros due = take_due_time();
        state_.record({.due = due,
                       .connected = never,
                       .first_byte = never,
                       .finished = std::max(due, now_),
                       .sampler = static_cast<std::uint8_t>(state_.script.advance(unsent_place_)),
                       .failure = Failure::unsent},
                      "no connection came free in time");
    }
}

void Lane::start_free_users() {
    for (; !sleepers_.empty() && sleepers_.top().first <= now_; sleepers_.pop()) {
        free_.push_back(sleepers_.top().second);
    }
    const double wanted = profile_.level_at(now_);
    for (std::size_t left = std::min(free_.size(), most_in_a_turn); left > 0 && now_ < end_; --left) {
        User& user = *free_.front();
        free_.pop_front();
        if (static_cast<double>(user.number()) < wanted) {
            const Micros now = state_.clock.now();
            drive(user, [&] { user.begin(now, now); });
        } else {
            user.hang_up();
            sleepers_.emplace(now_ + parking_time, &user);
        }
    }
}

Micros Lane::next_wake() const {
    Micros wake = std::min(
        {(now_ / slice_length + 1) * slice_length, state_.next_deadline, now_ < end_ ? end_ : cutoff_});
    if (!state_.drain.empty()) {
        wake = std::min(wake, next_drain_);
    }
    if (!sleepers_.empty()) {
        wake = std::min(wake, sleepers_.top().first);
    }
    if (!free_.empty() && (plan_.paced ? owes_requests() : now_ < end_)) {
        wake = std::min(wake, plan_.paced ? next_due_ : now_);
    }
    return std::max(wake, now_);
}

void Lane::wait_and_read(Micros wake) {
    const timespec timeout{.tv_nsec = std::max(wake - state_.clock.now(), 0us) / 1ns};
    std::array<epoll_event, 2 * most_in_a_turn> events;
    const int count = epoll_pwait2(state_.poll.get(), events.data(), events.size(), &timeout, nullptr);
    if (errno != EINTR) {
        check_errno(count, "epoll_pwait2");
    }
    now_ = state_.clock.align();
    if (now_ - wake > tolerated_delay) {
        state_.slice.strain.late += now_ - wake;
    }
    if (now_ / slice_length > state_.slice.index) {
        roll_slice();
    }
    for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
        User::Link& link = *static_cast<User::Link*>(event.data.ptr);
        if (link.user->busy()) {
            drive(*link.user, [&] { link.user->on_event(link, event.events); });
        } else {
            link.user->on_event(link, event.events);
        }
    }
    // Replies that were not looked at must not be taken for late ones.
    caught_up_ = count >= 0 && count < std::ssize(events);
    if (now_ >= next_drain_) {
        state_.drain.poll(now_, state_.buffer, state_.slice.samplers);
        next_drain_ = now_ + sweep_interval;
    }
}

void Lane::check_deadlines() {
    if (now_ < state_.next_deadline || !caught_up_) {
        return;
    }
    Micros earliest = never;
    for (User& user : users_) {
        if (user.busy() && user.deadline() <= now_) {
            drive(user, [&] { user.time_out(); });
        }
        earliest = std::min(earliest, user.busy() ? user.deadline() : never);
    }
    state_.next_deadline = std::max(earliest, now_ + sweep_interval);
}

void Lane::roll_slice() {
    Slice& slice = state_.slice;
    const std::int64_t index = now_ / slice_length;
    // If the reader has fallen far behind, the counts stay and go out with a later slice.
    if (!slices_.full()) {
        std::uint64_t successes = 0;
        for (const RequestCounts& tally : slice.samplers) {
            successes += tally.successes();
        }
        const Micros cpu_before = std::exchange(cpu_time_, thread_cpu_time());
        if (cpu_time_ - cpu_before > slice_length * 95 / 100) {
            slice.strain.cpu = slice_length;
        }
        if (owes_requests() && free_.empty() && successes > 0 && now_ - next_due_ > tolerated_delay) {
            slice.strain.connections = slice_length;
        }
        const double unsent = profile_.requests_by(std::min(now_, end_)) - static_cast<double>(next_request_);
        for (const User& user : users_) {
            if (user.busy()) {
                Micros& earliest = slice.samplers[user.request().sampler].earliest_due;
                earliest = std::min(earliest, user.request().due);
            }
        }
        slice.waiting = busy_ + (plan_.paced && unsent > 0 ? std::lround(unsent) / share_.count : 0);
        slices_.push(std::exchange(slice, {.samplers = std::vector<RequestCounts>(plan_.samplers.size())}));
    }
    slice.index = index;
}

}  // namespace failover::load
