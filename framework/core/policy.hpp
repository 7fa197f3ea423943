// Where tasks come from: providers say what could be done, and a policy chooses. Each belongs to one thread.
#pragma once

#include <failover/base/settings.hpp>
#include <failover/core/task.hpp>
#include <failover/core/verdict.hpp>

namespace failover {

struct Offer {
    Task task;
    double weight = 1;
    bool whole = false;  // a <task>: it runs as it is, never beside other offers
    // Where the user wrote it. Such an offer is an error if it cannot work here; any other is left out.
    std::optional<Origin> origin;
};

class ActionProvider {
public:
    virtual ~ActionProvider() = default;

    virtual std::vector<Offer> offers() = 0;
};

// What was seen while a task ran.
struct TaskCourse {
    Strings states;  // each that the cluster entered, without node names: "db: 1 down, 2 follower"
    std::map<std::string, Strings> overlaps;  // for each proven action's id, those in force when it began
};

class Policy {
public:
    virtual ~Policy() = default;

    // The next task, with its jitter drawn and its seeds set; nothing when there are no more.
    virtual std::optional<Task> next() = 0;

    // How the last task went. Not called in a dry run.
    virtual void learn(const Judgement& /*judgement*/) {}
    // The campaign calls this one.
    virtual void learn_from(const Judgement& judgement, const TaskCourse& /*course*/) { learn(judgement); }

    // For a policy with a fixed list of tasks: the list, so that it can be checked before any fault. Such a
    // policy takes no offers and runs to its end, whatever `rounds` says.
    virtual std::vector<Task> schedule() const { return {}; }
};

}  // namespace failover
