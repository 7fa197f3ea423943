#include <failover/containers/agent_link.hpp>

namespace failover {

AgentAnswer refusal(int status, const std::string& message) {
    return {status, {{"error", message}}};
}

AgentAnswer proof_answer(const Proof& proof) {
    return {200, proof_to_json(proof)};
}

std::shared_ptr<AgentStream> AgentLink::present() const {
    const std::scoped_lock lock(mutex_);
    return stream_ && stream_->is_open() ? stream_ : nullptr;
}

std::shared_ptr<AgentStream> AgentLink::open(const CallLimit& limit) {
    const Instant deadline = Clock::now() + limit.timeout;
    const auto left = [&] { return CallLimit{between(Clock::now(), deadline), limit.stop}; };
    std::unique_lock opening(opening_, std::defer_lock);
    if (!wait_for([&] { return present() || opening.try_lock(); }, limit.timeout, limit.stop)) {
        throw AgentUnreachable("the agent's container is not ready yet");
    }
    // A container that has just ended still shows as running for a moment, so a failed entry is repeated.
    std::shared_ptr<AgentStream> stream = present();
    while (!stream) {
        if (!opening && !opening.try_lock()) {
            throw AgentUnreachable("the agent's container is not ready yet");
        }
        const AgentEntrance entrance = prepare_(left());
        try {
            stream = std::make_shared<AgentStream>(entrance, left());
            const std::scoped_lock lock(mutex_);
            stream_ = stream;
        } catch (const AgentUnreachable&) {
            if (!sleep_for(300ms, limit.stop) || Clock::now() >= deadline) {
                throw;
            }
        }
    }
    return stream;
}

AgentAnswer AgentLink::ask(const AgentCall& call) {
    if (!call.fault().empty() && !call.applies_fault()) {
        return follow_up(call);
    }
    AgentAnswer answer = open(call.limit)->ask(call.method, call.route, call.body, call.limit);
    if (call.applies_fault() && answer.status == 200) {
        const std::scoped_lock lock(mutex_);
        in_force_.insert(call.fault());
    }
    return answer;
}

// A renewal or a heal.
AgentAnswer AgentLink::follow_up(const AgentCall& call) {
    const bool heals = call.method == "DELETE";
    std::string loss =
        "the agent's container ended, and the fault with it; a restart of the server's container, as by a "
        "liveness probe, has that effect";
    try {
        AgentAnswer answer = open(call.limit)->ask(call.method, call.route, call.body, call.limit);
        const bool is_unknown = answer.status == 404 || part_of(answer.body, "/evidence/applied") == false;
        const std::scoped_lock lock(mutex_);
        const bool was_applied = in_force_.contains(call.fault());
        if (heals && answer.status == 200) {
            in_force_.erase(call.fault());
        }
        if (!is_unknown || !was_applied) {
            return answer;
        }
    } catch (const NoPlaceForAgent& error) {
        loss = error.what();
    }
    AgentAnswer lapsed = heals ? proof_answer({true, {{"lapsed", loss}}}) : refusal(410, loss);
    lapsed.body["agent_lost"] = true;
    return lapsed;
}

}  // namespace failover
