// Tasks to run in order, with what is known of their last run, and the ways to make them smaller. Plain
// values and pure functions. Each change leaves a schedule in which nothing refers to an action that is gone.
#pragma once

#include <failover/record/journal.hpp>

namespace failover::shrink {

struct Step {
    PlannedAction plan;
    Placement landed;  // no nodes: it did not run
    // On the wall clock.
    Duration began{};
    Duration ended{};
    bool by_name = false;  // a new target for it names nodes, and not their roles

    bool ran() const { return !landed.nodes.empty(); }
};

struct Round {
    std::string name;
    std::vector<Step> steps;
};

using Schedule = std::vector<Round>;

std::size_t count_actions(const Schedule& schedule);
// "3 actions in 1 task".
std::string describe_size(const Schedule& schedule);
std::vector<Task> tasks_of(const Schedule& schedule);
// Actions are numbered from 0, through all tasks.
Step& step_at(Schedule& schedule, std::size_t action);

// What is left keeps its place in time. A task that is left empty goes too.
Schedule without_actions(Schedule schedule, std::size_t first, std::size_t count);
Schedule without_tasks(Schedule schedule, std::size_t first, std::size_t count);
// The action spares some of the nodes that it hit.
Schedule without_nodes(Schedule schedule, std::size_t action, std::size_t first, std::size_t count);
// Each action that counts from its task's start counts from whatever happened last before it instead, so that
// the order holds on a slower machine.
Schedule tied_together(Schedule schedule);
// The faults from `first` on last `factor` times as long.
Schedule stretched(Schedule schedule, std::size_t first, int factor = 2);

}  // namespace failover::shrink
