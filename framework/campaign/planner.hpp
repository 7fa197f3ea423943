// Joins the providers to the policy, and hands out tasks that are complete, checked and stamped. Belongs to
// one thread.
#pragma once

#include <failover/campaign/plan_check.hpp>
#include <failover/campaign/settings.hpp>

namespace failover {

class Planner {
public:
    // Throws InputError if something that the user asked for cannot run. Other offers that cannot are left
    // out, with a note.
    Planner(const Context& context, const ChosenComponents& chosen, const Strings& role_names);

    // How many tasks there will be; 0 is no limit.
    std::int64_t rounds() const { return rounds_; }
    // Whether there is any task at all.
    bool has_work() const { return has_work_; }

    // Nothing when the rounds are used up.
    std::optional<Task> next();
    void learn(const Judgement& judgement) { policy_->learn(judgement); }

private:
    std::vector<Offer> gather(const ChosenComponents& chosen) const;
    std::vector<Offer> complete_offers(const Component<ActionProvider>& provider) const;
    void check_unused_file(const ChosenComponents& chosen) const;
    double weight_of(const Offer& offer) const;

    const Context& context_;
    PlanCheck check_;
    std::unique_ptr<Policy> policy_;
    std::int64_t rounds_ = 0;
    bool has_work_ = false;
    std::int64_t given_out_ = 0;
    std::int64_t last_timestamp_ = 0;
};

}  // namespace failover
