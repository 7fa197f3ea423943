#include <atomic>
#include <future>

#include <fmt/core.h>

#include <tests/machine-failover/trials/pairs.hpp>

namespace failover {
namespace {

constexpr Duration pair_patience = 20s;

struct PairPlan {
    std::string first;
    std::string second;
    bool second_heals_first = false;
};

bool is_one_shot(const std::string& type) {
    return fault_type(type).fault_class == FaultClass::one_shot;
}

std::vector<PairPlan> plan_pairs(const Strings& types, std::size_t stride) {
    std::vector<PairPlan> plans;
    std::size_t count = 0;
    for (const std::string& first : types) {
        for (const std::string& second : types) {
            for (const bool reversed : {false, true}) {
                const bool has_order = !is_one_shot(first) && !is_one_shot(second);
                if ((has_order || !reversed) && count++ % stride == 0) {
                    plans.push_back({first, second, reversed});
                }
            }
        }
    }
    return plans;
}

// The kill trials' parameters, and mild ones for the types that those leave out.
FaultParameters pair_parameters(const std::vector<TrialFault>& known, const std::string& type) {
    if (const auto found = std::ranges::find(known, type, &TrialFault::type); found != known.end()) {
        return found->params;
    }
    static const std::map<std::string, FaultParameters> mild{{"CpuBurn", {{"workers", "1"}}},
                                                             {"CorruptFile", {{"file", "tick.child"}}},
                                                             {"WipeData", {{"path", "tick.child"}}}};
    FaultParameters params = mild.contains(type) ? mild.at(type) : FaultParameters();
    if (fault_type(type).service != ServiceUse::none) {
        params["service"] = "db";
    }
    return params;
}

class PairNode {
public:
    explicit PairNode(TestNode& node) : node_(node), known_(prepare_for_trials(node)) {}

    PairResult run(const PairPlan& plan) {
        Strings ids{"first-" + std::to_string(++trials_), "second-" + std::to_string(trials_)};
        // A fault that is over when its request returns can overlap a later one only by racing it.
        auto first = std::async(std::launch::async, [&] { return try_to_apply(ids[0], plan.first); });
        if (!is_one_shot(plan.first)) {
            first.wait();
        }
        const bool second = try_to_apply(ids[1], plan.second);
        PairResult result{.overlapped = first.get() && second};
        if (plan.second_heals_first) {
            std::ranges::reverse(ids);
        }
        for (const std::string& id : ids) {
            node_.agent().heal(id, {2min});
        }
        wait_for([&] { return (result.leftovers = search()).empty(); }, pair_patience);
        return result;
    }

    // Returns whether the node is fit for another trial.
    bool recover() const {
        try {
            node_.agent().start_service("db");
        } catch (const AgentError&) {
            return false;
        }
        return wait_for([&] { return search().empty(); }, pair_patience);
    }

private:
    // The first fault may rule the second out, as a kill does a pause. Even then nothing may remain.
    bool try_to_apply(const std::string& id, const std::string& type) const {
        try {
            node_.agent().apply({id, type, 5min, pair_parameters(known_, type)}, {2min});
            return true;
        } catch (const AgentError&) {
            return false;
        }
    }

    Strings search() const {
        Strings found = leftovers_on(node_);
        for (const FaultInForce& fault : node_.agent().list()) {
            found.push_back(fmt::format("{} in the ledger ({})", fault.type, fault.error));
        }
        return found;
    }

    TestNode& node_;
    std::vector<TrialFault> known_;
    int trials_ = 0;
};

}  // namespace

std::vector<PairResult> run_pair_trials(Testbed& bed, const Strings& types, std::size_t stride) {
    const std::vector<PairPlan> plans = plan_pairs(types.empty() ? names_of(fault_types()) : types, stride);
    std::vector<PairResult> results(plans.size(), {.leftovers = {"no node was left to try it on"}});
    std::atomic<std::size_t> next = 0;
    const auto work = [&](std::size_t index) {
        PairNode node(bed[index]);
        for (std::size_t trial = next++; trial < plans.size(); trial = next++) {
            results[trial] = node.run(plans[trial]);
            if (!results[trial].leftovers.empty() && !node.recover()) {
                break;
            }
        }
    };
    std::vector<std::future<void>> nodes(bed.size());
    for (std::size_t index = 0; index < bed.size(); ++index) {
        nodes[index] = std::async(std::launch::async, work, index);
    }
    for (std::future<void>& node : nodes) {
        node.get();
    }
    for (std::size_t trial = 0; trial < plans.size(); ++trial) {
        results[trial].pair =
            fmt::format("{} then {}, healed in {} order", plans[trial].first, plans[trial].second,
                        plans[trial].second_heals_first ? "reverse" : "that");
    }
    return results;
}

}  // namespace failover
