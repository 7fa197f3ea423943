#include "office.hpp"

#include <cstring>

#include <endian.h>

namespace failover {
namespace {

constexpr int counter_bits = 18;

std::int64_t clock_timestamp() {
    return epoch_ms() << counter_bits;
}

std::string stored_form(std::int64_t ceiling) {
    const std::uint64_t bytes = htobe64(ceiling);
    return {reinterpret_cast<const char*>(&bytes), sizeof bytes};
}

std::int64_t ceiling_in(const std::string& stored) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, stored.data(), std::min(stored.size(), sizeof bytes));
    return static_cast<std::int64_t>(be64toh(bytes));
}

ZooAnswer answered(ZooAnswer answer) {
    if (answer.status == ZooAnswer::Status::refused || answer.status == ZooAnswer::Status::unknown) {
        throw std::runtime_error("lost ZooKeeper: " + answer.error);
    }
    return answer;
}

}  // namespace

Office::Office(OfficeOptions options)
    : options_(std::move(options)), zoo_(options_.quorum, {}, options_.session_timeout) {}

Instant Office::deadline() const {
    return Clock::now() + options_.session_timeout;
}

bool Office::try_to_lead() {
    const std::string master = options_.base + "/master";
    ZooAnswer answer = answered(zoo_.get(master, deadline()));
    if (answer.done()) {
        // One that waits for its own predecessor's znode to expire leaves the first try to the backups.
        sleep_for(answer.data == options_.host_port ? 1s : 50ms);
        return false;
    }
    answer = answered(zoo_.create(master, options_.host_port, deadline(), ZooSession::Lifetime::ephemeral));
    return answer.done();
}

void Office::await_election() {
    const std::string ceiling = options_.base + "/persistent-timestamp";
    const std::string backups = options_.base + "/backup-servers";
    const std::string listing = backups + '/' + options_.host_port;
    for (const std::string& znode : {std::string("/chronos"), options_.base, backups}) {
        answered(zoo_.create(znode, "", deadline()));
    }
    answered(zoo_.create(ceiling, stored_form(0), deadline()));
    // A listing that is there already would expire with this server's dead predecessor.
    answered(zoo_.remove(listing, deadline()));
    answered(zoo_.create(listing, options_.host_port, deadline(), ZooSession::Lifetime::ephemeral));
    while (!try_to_lead()) {
    }
    answered(zoo_.remove(listing, deadline()));
    latest_ = ceiling_ = ceiling_in(answered(zoo_.get(ceiling, deadline())).data);
    renew();
}

// A write that succeeds shows that the session was alive when it was sent. Half of its time-out is then safe.
void Office::renew() {
    const Instant asked = Clock::now();
    std::unique_lock lock(mutex_);
    const std::int64_t reached = std::max(latest_, clock_timestamp());
    const std::int64_t wanted =
        ceiling_ - reached < options_.advance / 2 ? reached + options_.advance : ceiling_;
    lock.unlock();
    answered(zoo_.set(options_.base + "/persistent-timestamp", stored_form(wanted), deadline()));
    lock.lock();
    ceiling_ = wanted;
    lease_end_ = asked + zoo_.session_timeout() / 2;
}

void Office::hold() {
    while (true) {
        sleep_for(zoo_.session_timeout() / 12);
        try {
            renew();
        } catch (const std::runtime_error&) {
            if (!options_.no_lease || zoo_.ended()) {
                throw;
            }
        }
    }
}

std::int64_t Office::reserve(std::int32_t range) {
    const std::scoped_lock lock(mutex_);
    if (!options_.no_lease && Clock::now() >= lease_end_) {
        throw std::runtime_error("the master's lease has run out");
    }
    const std::int64_t first = std::max(latest_ + 1, clock_timestamp());
    if (range < 1 || first + range > ceiling_) {
        throw std::runtime_error("the range is empty, or reaches past the stored ceiling");
    }
    latest_ = first + range - 1;
    return first;
}

}  // namespace failover
