#include <failover/campaign/contact.hpp>
#include <failover/campaign/idle_offers.hpp>

namespace failover {

void IdleOffers::learn(const TaskResult& task) {
    // An offer that has met work before may have been unlucky in its node or its moment.
    constexpr int idle_turns_after_contact = 3;
    for (const ActionResult& action : task.actions) {
        if (action.plan.idle == IfIdle::drop && action.struck()) {
            Record& record = records_[key_of(action.plan)];
            record = {.has_met_work = true, .dropped = record.dropped};
        }
    }
    for (const ActionResult& action : task.actions) {
        if (action.plan.idle != IfIdle::drop || action.contact != 0 || !action.hidden_by.empty()) {
            continue;
        }
        Record& record = records_[key_of(action.plan)];
        if (++record.idle_in_a_row >= (record.has_met_work ? idle_turns_after_contact : 1) &&
            !std::exchange(record.dropped, true)) {
            context_.events.note("dropped from the offers: " + describe_idleness(context_, action));
        }
    }
}

bool IdleOffers::spoil(const Task& task) const {
    return std::ranges::any_of(task.actions, [this](const PlannedAction& action) {
        const auto record = records_.find(key_of(action));
        return action.idle == IfIdle::drop && record != records_.end() && record->second.dropped;
    });
}

}  // namespace failover
