#include <fmt/core.h>
#include <sys/epoll.h>

#include <failover/load/engine/user.hpp>

namespace failover::load {
namespace {

// The server is alive, but says that another should be asked.
bool sends_elsewhere(const Answer& answer) {
    const std::string_view code = std::string_view(answer.error).substr(0, answer.error.find(' '));
    return (answer.status >= 502 && answer.status <= 504) || code == "READONLY" || code == "MASTERDOWN" ||
           code == "LOADING";
}

}  // namespace

User::User(LaneState& lane, std::size_t number)
    : lane_(lane), place_(lane.script.first_place()), sample_{.user = static_cast<std::uint32_t>(number)} {
    for (Route& route : lane.routes.all) {
        const std::size_t address = route.destination->spread ? number % route.first_peers.size() : 0;
        links_.push_back({this, &route, route.first_peers[address]});
    }
}

void User::set_deadline(Micros deadline) {
    deadline_ = deadline;
    lane_.next_deadline = std::min(lane_.next_deadline, deadline);
}

void User::begin(Micros due, Micros now) {
    const std::size_t chosen = lane_.script.advance(place_);
    if (!reader_ || chosen != sample_.sampler) {
        reader_ = make_reader(lane_.plan.samplers[chosen]);
    }
    sample_ = {.due = due,
               .connected = never,
               .first_byte = never,
               .user = sample_.user,
               .sampler = static_cast<std::uint8_t>(chosen)};
    unsent_ = lane_.script.request(chosen, place_, scratch_);
    active_ = &links_[lane_.routes.of_sampler[chosen]];
    active_->sampler = chosen;
    peers_tried_ = 0;
    if (!active_->connection) {
        return connect();
    }
    try {
        start_sending(now);
    } catch (const RequestFailed& failure) {
        on_failure(failure);
    }
}

// Nothing has been sent yet, so the request may try each peer once.
void User::connect() {
    Link& link = *active_;
    std::vector<Peer>& peers = link.route->peers;
    const Micros now = lane_.clock.now();
    for (; peers_tried_ < peers.size(); ++peers_tried_) {
        if (now < peers[link.peer].retry_at) {
            link.peer = (link.peer + 1) % peers.size();
            continue;
        }
        try {
            link.answered = false;
            peers[link.peer].follow();
            link.connection.emplace(*link.route, peers[link.peer]);
            epoll_event watch{.events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, .data = {.ptr = &link}};
            if (epoll_ctl(lane_.poll.get(), EPOLL_CTL_ADD, link.connection->fd(), &watch) < 0) {
                throw RequestFailed(Failure::local, std::generic_category().message(errno));
            }
            connecting_ = true;
            return set_deadline(now + link.route->destination->connect_timeout);
        } catch (const RequestFailed& failure) {
            leave_peer(link, failure);
        }
    }
    // The first peer is the one to blame: a later one may be merely a name's unused second address.
    finish(now, &*peers[link.peer].last_failure);
}

void User::start_sending(Micros now) {
    const std::string& greeting = active_->route->destination->greeting;
    const bool greeted = connecting_ && !greeting.empty();
    if (greeted) {
        unsent_ = scratch_ = greeting + std::string(unsent_);
    }
    sample_.connected = now;
    connecting_ = false;
    reader_->start(greeted);
    set_deadline(now + sampler().timeout);
    send();
}

void User::send() {
    while (!unsent_.empty()) {
        const std::size_t taken = active_->connection->send(unsent_);
        if (taken == 0) {
            return;
        }
        sample_.bytes_sent += taken;
        unsent_.remove_prefix(taken);
    }
}

void User::on_event(Link& link, std::uint32_t events) {
    link.connection->notice(events);
    if (&link == active_) {
        try {
            if (connecting_ && link.connection->establish()) {
                start_sending(lane_.clock.now());
            }
            if (!connecting_) {
                receive();
            }
            if (busy() && !connecting_) {
                send();
            }
        } catch (const RequestFailed& failure) {
            on_failure(failure);
        }
    }
    if (&link != active_ && link.connection) {
        read_strays(link);
    }
}

void User::receive() {
    while (const auto received = active_->connection->receive(lane_.buffer)) {
        const Micros now = lane_.clock.now();
        const Micros stamp = received->arrived ? lane_.clock.from_wall(*received->arrived) : now;
        // A stamp outside these bounds means that the wall clock was set.
        const Micros arrived = sample_.connected <= stamp && stamp <= now ? stamp : now;
        sample_.first_byte = std::min(sample_.first_byte, arrived);
        std::size_t used = 0;
        if (received->bytes.empty()) {
            reader_->end_of_stream();
        } else {
            used = reader_->feed(received->bytes);
        }
        sample_.bytes_received += used;
        if (reader_->complete()) {
            return on_answer(arrived, received->bytes.size() - used);
        }
    }
}

void User::on_answer(Micros arrived, std::size_t extra_bytes) {
    Link& link = *active_;
    const Answer& answer = reader_->answer();
    const Destination& destination = *link.route->destination;
    const auto failure = lane_.script.judge(sample_.sampler, answer, place_);
    sample_.status = answer.status;
    lane_.slice.samplers[sample_.sampler].extra_bytes += extra_bytes;
    if (failure && destination.addresses.size() > 1 && sends_elsewhere(answer)) {
        leave_peer(link, *failure);
    } else {
        link.answered = true;
        link.route->peers[link.peer].note_success();
        // After extra bytes nobody can tell where the next reply would begin.
        if (extra_bytes > 0 || answer.closes || !destination.reuse || !unsent_.empty()) {
            close(link, extra_bytes > 0 || (destination.protocol == Protocol::tcp && !answer.closes));
        }
    }
    finish(arrived, failure ? &*failure : nullptr);
}

void User::on_failure(const RequestFailed& failure) {
    const Peer& peer = active_->route->peers[active_->peer];
    leave_peer(*active_, failure);
    if (std::exchange(connecting_, false)) {
        ++peers_tried_;
        connect();
    } else {
        finish(lane_.clock.now(), &*peer.last_failure);
    }
}

void User::time_out() {
    const Duration waited = connecting_ ? sampler().destination.connect_timeout : sampler().timeout;
    on_failure({connecting_ ? Failure::connect_timeout : Failure::timeout,
                fmt::format("no {} within {}", connecting_ ? "connection" : "whole reply",
                            format_duration(waited))});
}

void User::abandon() {
    const RequestFailed failure(Failure::unanswered, "no reply by the end of the run");
    close(*active_, false);
    finish(lane_.clock.now(), &failure);
}

void User::finish(Micros time, const RequestFailed* failure) {
    sample_.finished = time;
    if (failure != nullptr) {
        sample_.failure = failure->kind();
    }
    blocked_until_ = active_->connection ? 0us : active_->route->open_at();
    active_ = nullptr;
    lane_.record(sample_, failure != nullptr ? failure->what() : "");
}

void User::hang_up() {
    for (Link& link : links_) {
        close(link, link.route->destination->protocol == Protocol::tcp);
    }
}

// Between requests a server may close the connection, but has nothing to say.
void User::read_strays(Link& link) {
    try {
        if (const auto received = link.connection->receive(lane_.buffer)) {
            lane_.slice.samplers[link.sampler].extra_bytes += received->bytes.size();
            close(link, !received->bytes.empty());
        }
    } catch (const RequestFailed&) {
        close(link, false);
    }
}

void User::leave_peer(Link& link, const RequestFailed& failure) {
    Peer& peer = link.route->peers[link.peer];
    peer.last_failure.emplace(failure.kind(), fmt::format("{}: {}", peer.label, failure.what()));
    // A time-out has been a pause already, and a connection that once worked says little about the next.
    if (!link.answered && failure.kind() != Failure::timeout) {
        peer.note_failure(lane_.clock.now());
    }
    close(link, false);
    link.peer = (link.peer + 1) % link.route->peers.size();
}

void User::close(Link& link, bool drain) {
    if (!link.connection) {
        return;
    }
    // Closing alone would leave it in the poll while a forked child still has a copy.
    epoll_ctl(lane_.poll.get(), EPOLL_CTL_DEL, link.connection->fd(), nullptr);
    const Duration linger = link.route->destination->linger;
    if (drain && linger > 0ms) {
        lane_.drain.add(std::move(*link.connection), link.sampler, lane_.clock.now() + linger);
    }
    link.connection.reset();
}

}  // namespace failover::load
