// Completes a task with the campaign's defaults, and finds what is wrong with it before any fault.
#pragma once

#include <failover/core/registry.hpp>

namespace failover {

// An action's parameters, expanded and checked. Throws InputError.
Settings action_parameters(const Context& context, const PlannedAction& action);

// Belongs to one thread. What it is given must outlive it.
class PlanCheck {
public:
    // `role_names` is empty if any role may be asked for.
    PlanCheck(const Context& context, const System* system, Strings role_names);

    // Fills in what each action leaves open. Throws InputError if the task makes no sense.
    void complete(Task& task) const;

    // Why a complete task cannot or may not run on this cluster, or empty. Asks the agents, if there are any.
    std::string obstacle(const Task& task) const;

private:
    void complete_action(PlannedAction& action) const;
    void check_target(const PlannedAction& action) const;
    std::string action_obstacle(const PlannedAction& action) const;

    const Context& context_;
    const System* system_;
    Strings role_names_;
};

}  // namespace failover
