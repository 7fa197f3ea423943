#include <failover/campaign/action_result.hpp>

namespace failover {

ProofFacts::ProofFacts(const Proof& proof) {
    Json evidence = proof.evidence.is_object() ? proof.evidence : Json::object();
    if (evidence["contact"].is_number_integer()) {
        contact = evidence["contact"].get<std::int64_t>();
    }
    lapse = evidence.value("lapsed", "");
    refused = evidence.contains("refused");
    for (const auto& [node, of_node] : evidence["nodes"].items()) {
        if (of_node.contains("applied") && of_node["applied"] == false) {
            untouched.push_back(node);
        }
    }
    for (const auto& [node, lasted] : evidence["in_force_ms"].items()) {
        in_force[node] = Duration(lasted.get<std::int64_t>());
    }
}

event::ActionRecord record_of(const ActionResult& result) {
    const PlannedAction& plan = result.plan;
    event::ActionRecord record{plan.id,
                               plan.type,
                               plan.service,
                               plan.target,
                               result.placement.nodes,
                               result.placement.roles,
                               !result.period,
                               result.applied.proven,
                               result.contact,
                               result.applied.evidence};
    if (!result.hidden_by.empty()) {
        record.hidden_by = result.hidden_by;
    }
    if (result.period) {
        record.began = epoch_ms(result.period->began);
        record.ended = epoch_ms(result.period->ended.value_or(Clock::now()));
        record.healed = result.healed.proven;
        record.heal_evidence.emplace(result.healed.evidence);
    }
    return record;
}

}  // namespace failover
