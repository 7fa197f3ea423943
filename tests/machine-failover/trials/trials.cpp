#include <cmath>
#include <csignal>
#include <future>

#include <fmt/core.h>

#include <failover/base/random.hpp>
#include <machine-failover/host/ledger.hpp>
#include <tests/machine-failover/trials/trials.hpp>

namespace failover {
namespace {

constexpr Duration trial_lease = 500ms;

Command controller_command(const TestNode& node, const std::string& id, const TrialFault& fault) {
    const Json body{{"type", fault.type}, {"lease_ms", trial_lease.count()}, {"params", fault.params}};
    return shell_command(fmt::format(
        "while :; do curl -s --noproxy '*' -X PUT -H 'Authorization: Bearer {}' -d {} {}/v1/faults/{}; "
        "sleep 0.15; done",
        node.endpoint().token, shell_quote(to_text(body)), node.endpoint().url, id));
}

// From 50 microseconds to 0.8 s, evenly on a logarithmic scale, so that kills fall inside the applying too.
std::chrono::duration<double, std::micro> random_moment(Random& random) {
    return std::chrono::duration<double, std::micro>(50 * std::pow(16'000, random.fraction()));
}

// The ledger is read only to learn when the fault began and when its lease ends.
class TrialLease {
public:
    TrialLease(const TestNode& node, std::string id)
        : ledger_(node.dir / "state/ledger.db"), id_(std::move(id)) {}

    std::optional<FaultState> look() {
        const Instant now = Clock::now();
        const auto entry = ledger_.find(id_);
        if (entry && entry->state <= FaultState::active && entry->lease_left > 0ms) {
            end_ = now + entry->lease_left;
        }
        return entry ? std::optional(entry->state) : std::nullopt;
    }
    Instant end() const { return end_; }

private:
    Ledger ledger_;
    std::string id_;
    Instant end_ = Clock::now();
};

TrialResult run_trial(TestNode& node, const TrialFault& fault, Victim victim, Duration patience,
                      Random& random) {
    const std::string id = random_token();
    TrialLease lease(node, id);
    std::optional<Subprocess> controller(std::in_place, controller_command(node, id, fault));
    for (const Instant deadline = Clock::now() + 20s; !lease.look(); std::this_thread::sleep_for(200us)) {
        if (Clock::now() > deadline) {
            throw std::runtime_error(fmt::format("{} was never applied: {}", fault.type,
                                                 tail_file(node.dir / "state/audit.jsonl", 2)));
        }
    }
    std::this_thread::sleep_for(random_moment(random));
    if (victim != Victim::controller) {
        node.agent_process().signal(SIGKILL);
    }
    TrialResult result{fault.type, victim, lease.look() == FaultState::applying};
    if (victim != Victim::agent) {
        controller.reset();
    }

    do {
        sleep_for(10ms);
        const bool ended = lease.look() == FaultState::ended;
        result.leftovers = ended ? leftovers_on(node) : Strings{"an entry in the ledger"};
        result.clean_after = between(lease.end(), Clock::now());
    } while (!result.leftovers.empty() && result.clean_after <= patience);

    controller.reset();
    if (victim != Victim::controller) {
        node.restart_agent();
    }
    return result;
}

}  // namespace

std::vector<TrialResult> run_kill_trials(Testbed& bed, int count, Duration patience, std::uint64_t seed) {
    std::atomic<int> next = 0;
    const auto work = [&](std::size_t index) {
        const std::vector<TrialFault> faults = prepare_for_trials(bed[index]);
        std::vector<TrialResult> results;
        for (int trial = next++; trial < count; trial = next++) {
            Random random(seed + trial);
            const std::size_t fault = trial % faults.size();
            const auto victim = static_cast<Victim>((fault + trial / faults.size()) % 3);
            results.push_back(run_trial(bed[index], faults[fault], victim, patience, random));
            if (!results.back().leftovers.empty()) {
                break;
            }
        }
        return results;
    };
    std::vector<std::future<std::vector<TrialResult>>> nodes(bed.size());
    for (std::size_t index = 0; index < bed.size(); ++index) {
        nodes[index] = std::async(std::launch::async, work, index);
    }
    std::vector<TrialResult> all;
    for (auto& node : nodes) {
        std::ranges::move(node.get(), std::back_inserter(all));
    }
    return all;
}

}  // namespace failover
