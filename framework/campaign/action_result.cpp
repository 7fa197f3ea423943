#include <failover/campaign/action_result.hpp>

namespace failover {

void to_json(Json& json, const ActionResult& result) {
    json = {{"id", result.plan.id},
            {"type", result.plan.type},
            {"service", result.plan.service},
            {"target", result.plan.target},
            {"nodes", result.placement.nodes},
            {"roles", result.placement.roles},
            {"skipped", !result.period},
            {"proven", result.applied.proven},
            {"contact", result.contact ? Json(*result.contact) : Json()},
            {"evidence", result.applied.evidence}};
    if (!result.hidden_by.empty()) {
        json["hidden_by"] = result.hidden_by;
    }
    if (result.period) {
        json.update({{"began", epoch_ms(result.period->began)},
                     {"ended", epoch_ms(result.period->ended.value_or(Clock::now()))},
                     {"healed", result.healed.proven},
                     {"heal_evidence", result.healed.evidence}});
    }
}

}  // namespace failover
