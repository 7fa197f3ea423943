// What a running campaign shares with its rounds and actions. Everything in it outlives them, and may be
// used from any thread as far as its own header allows.
#pragma once

#include <failover/campaign/health_gate.hpp>
#include <failover/campaign/lasting_damage.hpp>
#include <failover/campaign/observer.hpp>
#include <failover/core/registry.hpp>
#include <failover/record/journal.hpp>

namespace failover {

struct Stops {
    std::stop_token wind_up;  // heal now, then recover and judge as usual
    std::stop_token abort;    // heal now and leave; it implies wind_up
};

struct CampaignParts {
    const Context& context;
    Journal& journal;
    Observer& observer;
    HealthGate& health;
    const std::vector<std::unique_ptr<ExternalTool>>& tools;
    Stops stops;
    Restarter& restarter;
    LastingDamage& damage;
    std::stop_token hours_over;  // no fault may be in force any more; it implies wind_up
};

}  // namespace failover
