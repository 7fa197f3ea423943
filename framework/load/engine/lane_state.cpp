#include <sys/epoll.h>

#include <failover/base/error.hpp>
#include <failover/load/engine/lane_state.hpp>

namespace failover::load {
namespace {

constexpr std::size_t most_draining = 1000;
// Keeps a server that never stops sending from holding up the thread.
constexpr int most_reads_in_a_poll = 16;

// Returns true once the server has closed the connection.
bool read_leftovers(Connection& connection, std::span<char> buffer, std::uint64_t& count) {
    connection.notice(EPOLLIN | EPOLLRDHUP);
    try {
        for (int reads = 0; reads < most_reads_in_a_poll; ++reads) {
            const auto received = connection.receive(buffer);
            if (!received || received->bytes.empty()) {
                return received.has_value();
            }
            count += received->bytes.size();
        }
        return false;
    } catch (const RequestFailed&) {
        return true;
    }
}

}  // namespace

Micros RunClock::align() {
    const auto wall = std::chrono::system_clock::now().time_since_epoch();
    const auto elapsed = Clock::now() - zero_;
    wall_zero_ = wall - elapsed;
    return std::chrono::duration_cast<Micros>(elapsed);
}

void Drain::add(Connection connection, std::size_t sampler, Micros until) {
    if (entries_.size() == most_draining) {
        entries_.pop_front();
    }
    connection.finish_sending();
    entries_.push_back({std::move(connection), sampler, until});
}

void Drain::poll(Micros now, std::span<char> buffer, std::vector<RequestCounts>& samplers) {
    std::erase_if(entries_, [&](Entry& entry) {
        return read_leftovers(entry.connection, buffer, samplers[entry.sampler].extra_bytes) ||
               now >= entry.until;
    });
}

LaneState::LaneState(const Plan& whole_plan, Share share, Routes resolved, SampleRing* log)
    : plan(whole_plan),
      script(whole_plan, share),
      routes(std::move(resolved)),
      sample_log(log),
      poll(check_errno(epoll_create1(EPOLL_CLOEXEC), "epoll_create1")) {
    slice.samplers.resize(plan.samplers.size());
}

void LaneState::record(const Sample& sample, std::string_view error) {
    slice.samplers[sample.sampler].add(sample, error);
    if (sample_log == nullptr) {
        return;
    }
    if (sample_log->full()) {
        ++slice.dropped_samples;
    } else {
        sample_log->push(sample);
    }
}

}  // namespace failover::load
