// Which offers meet nothing on this cluster, such as DnsFailure where nothing looks up a name. Belongs to one
// thread.
#pragma once

#include <failover/campaign/action_result.hpp>

namespace failover {

class IdleOffers {
public:
    // `context` must outlive this object.
    explicit IdleOffers(const Context& context) : context_(context) {}

    // Drops the offers that this task shows to be idle, each with a note.
    void learn(const TaskResult& task);
    // Whether the task has an action that was dropped.
    bool spoil(const Task& task) const;

private:
    // Offers that differ only in their target and timing share one record.
    using Key = std::tuple<std::string, std::string, std::map<std::string, std::string>>;

    struct Record {
        bool has_met_work = false;
        int idle_in_a_row = 0;
        bool dropped = false;
    };

    static Key key_of(const PlannedAction& action) { return {action.type, action.service, action.params}; }

    const Context& context_;
    std::map<Key, Record> records_;
};

}  // namespace failover
