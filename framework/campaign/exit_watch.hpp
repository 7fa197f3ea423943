// Notices a service that exits between two tasks and that its supervisor starts again, which a health check
// would miss. Belongs to the campaign's thread.
#pragma once

#include <failover/campaign/action_result.hpp>

namespace failover {

class ExitWatch {
public:
    // `context` must outlive this object.
    explicit ExitWatch(const Context& context) : context_(context) {}

    // The task has been judged, and no fault is in force.
    void task_ended(const TaskResult& task);
    // Call it when the cluster has been found healthy again. An exit that the task may explain is only noted.
    std::optional<Finding> check();

private:
    const Context& context_;
    std::optional<Instant> quiet_since_;
    std::vector<Reach> restarted_by_task_;
    bool may_end_services_ = false;     // the task had a fault that a sound service may exit of
    std::vector<Reach> exited_before_;  // in the pause before that task
};

}  // namespace failover
