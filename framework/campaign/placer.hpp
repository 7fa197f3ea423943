// Finds the nodes for one action, and waits until it may strike there. Belongs to that action's thread.
#pragma once

#include <failover/campaign/campaign_parts.hpp>
#include <failover/campaign/task_board.hpp>

namespace failover {

class Placer {
public:
    // All three must outlive this object, and this object the action that it makes.
    Placer(const CampaignParts& parts, TaskBoard& board, const PlannedAction& plan, std::int64_t task);

    // Returns why the action could not land in time, or empty once it has its nodes.
    std::string place();

    // These three are known once place() has succeeded.
    Action& action() const { return *action_; }
    const Placement& placement() const { return placement_; }
    const Footprint& footprint() const { return footprint_; }

private:
    std::string wait_until_admitted(const std::function<Obstacle()>& try_once);
    Obstacle try_to_place();
    std::string await_turn_of(const std::string& node);
    std::unique_ptr<Action> make_action(const Strings& nodes);
    Footprint footprint_on(const Strings& nodes, const Strings& out_of_action) const;
    std::vector<Reach> stopped_services() const;
    void release_recovered_nodes();
    std::string find_leader() const;

    const CampaignParts& parts_;
    TaskBoard& board_;
    const PlannedAction& plan_;
    const ActionType& type_;
    std::int64_t task_;
    std::stop_token stop_;
    std::unique_ptr<Action> action_;
    Placement placement_;
    Footprint footprint_;
};

}  // namespace failover
