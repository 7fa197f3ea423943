#include <csignal>

#include <fmt/core.h>
#include <sys/resource.h>

#include <failover/base/error.hpp>
#include <failover/load/engine/engine.hpp>
#include <failover/load/engine/lane.hpp>

namespace failover::load {
namespace {

void make_room_for_sockets(std::size_t sockets) {
    constexpr std::size_t other_files = 100;
    rlimit limit{};
    check_errno(getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
    if (sockets + other_files > limit.rlim_max) {
        throw InputError(
            fmt::format("{} connections need more than the {} open files that `ulimit -Hn` allows", sockets,
                        limit.rlim_max));
    }
    limit.rlim_cur = limit.rlim_max;
    check_errno(setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
}

}  // namespace

Engine::Engine(Plan plan, Share machine, const SampleLogOptions& sample_log) : plan_(std::move(plan)) {
    // OpenSSL writes to its socket without MSG_NOSIGNAL.
    std::signal(SIGPIPE, SIG_IGN);
    const Routes routes(plan_);
    make_room_for_sockets(plan_.connections / machine.count * routes.all.size());
    if (!sample_log.file.empty()) {
        sample_log_.emplace(plan_, sample_log);
    }
    for (std::size_t thread = 0; thread < plan_.threads; ++thread) {
        const Share share{thread * machine.count + machine.index, plan_.threads * machine.count};
        lanes_.add(
            std::make_unique<Lane>(plan_, share, routes, sample_log_ ? sample_log_->add_ring() : nullptr));
    }
}

void Engine::start(Instant zero) {
    if (sample_log_) {
        sample_log_->start(zero);
    }
    lanes_.start(zero);
}

std::optional<Slice> Engine::take() {
    auto slice = lanes_.take();
    if (slice && slice->ended && sample_log_) {
        slice->dropped_samples += sample_log_->finish();
    }
    return slice;
}

}  // namespace failover::load
