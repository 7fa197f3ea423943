#include <array>

#include <unistd.h>

#include <failover/base/log.hpp>
#include <failover/base/parallel.hpp>
#include <failover/hosts/claims.hpp>

namespace failover {
namespace {

// It names the process that the user started, and stays the same if that is killed.
std::string claim_owner() {
    static const pid_t parent = getppid();
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return fmt::format("the campaign with pid {} on {}", parent, host.data());
}

}  // namespace

Claims::Claims(const Agents& agents, Duration lease, Duration patience)
    : agents_(agents),
      lease_(lease),
      patience_(patience),
      keeper_([this](const std::stop_token& done) { keep(done); }) {}

Claims::~Claims() {
    keeper_ = {};
    map_in_parallel(agents_, [this](const Agents::value_type& entry) {
        try {
            entry.second->release({std::min(lease_ / 3, patience_)});
        } catch (const AgentError& error) {
            log::warning("{} stays claimed for up to {}: {}", entry.first, format_duration(lease_),
                         error.what());
        }
    });
}

void Claims::keep(const std::stop_token& done) const {
    while (sleep_for(lease_ / 3, done)) {
        map_in_parallel(agents_, [&](const Agents::value_type& entry) {
            try {
                entry.second->claim(claim_owner(), lease_, {lease_ / 3, done});
            } catch (const AgentError&) {  // NOLINT(bugprone-empty-catch): the next fault there reports it
            }
        });
    }
}

void Claims::take(const CallLimit& limit) const {
    const auto claim = [&](const Agents::value_type& entry) {
        ask_agent(entry.first, [&] { entry.second->claim(claim_owner(), lease_, limit); });
    };
    // One node first, so that of two campaigns that start together one gets them all.
    if (!agents_.empty()) {
        claim(*agents_.begin());
    }
    map_in_parallel(agents_, claim);
    map_in_parallel(agents_, [&](const Agents::value_type& entry) {
        const auto faults = ask_agent(entry.first, [&] { return entry.second->list(limit); });
        if (!faults.empty()) {
            throw ServiceNotReady(fmt::format("{} is still in force on {}; `failover heal` undoes it",
                                              faults[0].type, entry.first));
        }
    });
}

}  // namespace failover
