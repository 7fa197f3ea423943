#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/parallel.hpp>
#include <failover/containers/kubernetes/pod_faults.hpp>

namespace failover {
namespace {

constexpr int killed_status = 128 + 9;
// kubelet's longest back-off is five minutes.
constexpr Duration longest_restart = 6min;
// How long kubelet may take to report an exit.
constexpr Duration report_lag = 15s;

Element process_file(const PodService& service) {
    return {.name = "configuration",
            .children = {{"service",
                          {{"name", service.name},
                           {"pod.container", service.container},
                           {"dir", escape_expansion((fs::path("/") / service.dir).string())}}}}};
}

Json body_or_throw(const AgentAnswer& answer) {
    return answer.status == 200 ? answer.body : throw AgentUnreachable(text_of(answer.body, "/error"));
}

}  // namespace

PodFaults::PodFaults(const Shared& shared, std::string node) : shared_(shared), node_(std::move(node)) {
    links_.try_emplace("", [this](const CallLimit& limit) {
        AgentEntrance entrance{shared_.agents.ensure(node_, "", limit)};
        const PodPointer pod = shared_.watch.pod(node_);
        entrance.file = shared_.network_file(pod ? *pod : *layout().pod, layout());
        return entrance;
    });
    for (const PodService& service : layout().services) {
        links_.try_emplace(service.container, [this, &service](const CallLimit& limit) {
            return AgentEntrance{shared_.agents.ensure(node_, service.container, limit),
                                 process_file(service)};
        });
    }
}

ContainerRun PodFaults::run_of(const std::string& container) const {
    const PodPointer pod = shared_.watch.pod(node_);
    return pod ? pod->run_of(container) : ContainerRun();
}

void PodFaults::retire_if_outdated(const std::string& target, const CallLimit& limit) {
    const PodPointer pod = shared_.watch.pod(node_);
    if (!pod || !shared_.agents.is_outdated(*pod, target)) {
        return;
    }
    const AgentAnswer answer = links_.at(target).ask({"DELETE", "/copies", {}, limit});
    if (answer.status != 200) {
        throw InputError(fmt::format("the agent on {} refuses: {}", node_, text_of(answer.body, "/error")));
    }
    const std::string name = EphemeralAgents::running(*pod, target);
    wait_for([&] { return !run_of(name).running; }, limit.timeout, limit.stop);
}

void PodFaults::bring_agents(const CallLimit& limit) {
    const auto look = [&](const std::string& target) {
        retire_if_outdated(target, limit);
        return body_or_throw(links_.at(target).ask({"GET", "/status", {}, limit})).get<AgentStatus>();
    };
    std::vector<FaultAvailability> available = look("").faults;
    std::map<std::string, std::string> obstacles;  // by service: why it has no agent
    std::map<std::string, AgentStatus> of_services;
    for (const PodService& service : layout().services) {
        try {
            if (shared_.agents.admission_refusal().empty()) {
                of_services[service.name] = look(service.container);
            }
        } catch (const NoPlaceForAgent& error) {
            obstacles[service.name] = error.what();
        }
    }
    const bool restarts = text_of(layout().pod->object, "/spec/restartPolicy") != "Never";
    for (FaultAvailability& fault : available) {
        if (fault_type(fault.type).family == "network") {
            continue;
        }
        fault.unavailable_for = obstacles;
        for (const auto& [service, status] : of_services) {
            // A kill needs only what a pause needs: to trace the server.
            const std::string obstacle = fault.type != "KillProcess" ? status.obstacle(fault.type, service)
                                         : restarts ? status.obstacle("PauseProcess", service)
                                                    : "its pod's restartPolicy is Never";
            if (!obstacle.empty()) {
                fault.unavailable_for[service] = obstacle;
            }
        }
        fault.available = fault.unavailable_for.size() < layout().services.size();
        fault.reason = fault.available ? "" : fault.unavailable_for.begin()->second;
    }
    const std::scoped_lock lock(mutex_);
    available_ = std::move(available);
}

void PodFaults::revive_agents(const CallLimit& limit) {
    map_in_parallel(links_, [&](auto& link) {
        try {
            if (link.first.empty() || shared_.agents.admission_refusal().empty()) {
                link.second.open(limit);
            }
        } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the next fault reports it
        }
    });
}

AgentStatus PodFaults::status(const CallLimit& limit) const {
    AgentStatus status{.node = node_};
    if (const std::shared_ptr<AgentStream> stream = links_.at("").present()) {
        try {
            status = body_or_throw(stream->ask("GET", "/status", {}, limit));
        } catch (const AgentUnreachable&) {  // NOLINT(bugprone-empty-catch): kubelet knows the services
        }
    }
    // A new pod or a new agent is no trouble here, so the campaign must not see one as a restart.
    status.boot_id.clear();
    const std::scoped_lock lock(mutex_);
    status.faults = available_;
    return status;
}

bool PodFaults::has_killed(const std::string& run) const {
    const std::scoped_lock lock(mutex_);
    return killed_.contains(run);
}

AgentAnswer PodFaults::answer(const AgentCall& call) {
    if (!call.fault().empty()) {
        return call.applies_fault() ? apply(call) : follow_up(call);
    }
    if (call.route.starts_with("/services/")) {
        return refusal(409, "only kubelet starts a pod's containers");
    }
    // An agent that is not there has no claim to release.
    if (call.method == "DELETE" && call.route.starts_with("/claim/") && !links_.at("").present()) {
        return {200};
    }
    if (call.is("DELETE", "/copies")) {
        end_other_agents(call);
    }
    return call.route.starts_with("/claim") ? links_.at("").ask(call) : ask_all(call);
}

// An earlier campaign's file may have named other containers of this pod.
void PodFaults::end_other_agents(const AgentCall& removal) {
    const PodPointer pod = shared_.watch.pod(node_);
    for (const std::string& container : pod && !pod->is_leaving() ? pod->container_names() : Strings()) {
        if (!links_.contains(container) && !EphemeralAgents::running(*pod, container).empty()) {
            AgentLink other([&](const CallLimit& limit) {
                return AgentEntrance{shared_.agents.ensure(node_, container, limit),
                                     process_file({container, container, "/"})};
            });
            body_or_throw(other.ask(removal));
        }
    }
}

// Asks the agents that run, and joins their answers. It adds one only to clear what a dead one left.
AgentAnswer PodFaults::ask_all(const AgentCall& call) {
    shared_.watch.require_current();
    AgentAnswer all{200, {{"faults", Json::array()}, {"services", Json::object()}, {"removed", false}}};
    const PodPointer pod = shared_.watch.pod(node_);
    for (auto& [target, link] : links_) {
        const bool is_there = pod && !pod->is_leaving() && !EphemeralAgents::running(*pod, target).empty();
        const bool may_have_left_rules = pod && !pod->is_leaving() && target.empty() &&
                                         call.is("DELETE", "/faults") &&
                                         EphemeralAgents::has_had(*pod, target);
        if (call.route == "/resources" ? !link.present() : !is_there && !may_have_left_rules) {
            continue;
        }
        const AgentAnswer one = link.ask(call);
        if (one.status != 200 && !one.body.contains("faults")) {
            return one;
        }
        std::ranges::copy(part_of(one.body, "/faults"), std::back_inserter(all.body["faults"]));
        all.body["services"].update(one.body.value("services", Json::object()));
        all.body["removed"] = all.body["removed"] == true || one.body.value("removed", false);
    }
    return all;
}

AgentAnswer PodFaults::apply(const AgentCall& call) {
    InForce fault{.type = &fault_type(text_of(call.body, "/type"))};
    const PodService* const service = find_named(layout().services, text_of(call.body, "/params/service"));
    AgentCall passed = call;
    if (fault.type->family == "network") {
        // The agent of the network knows no service.
        Json& params = passed.body["params"];
        params.erase("service");
        if (fault.type->name == "BlockPort" && !params.contains("port") && service != nullptr &&
            service->port != 0) {
            params["port"] = service->port;
        }
    } else if (service == nullptr) {
        return refusal(400, "the fault needs a service of this pod");
    } else {
        fault.container = service->container;
    }
    try {
        links_.at(fault.container).open(call.limit);
    } catch (const NoPlaceForAgent& error) {
        return refusal(409, error.what());
    }
    fault.run = run_of(fault.container).id;
    {
        const std::scoped_lock lock(mutex_);
        faults_[call.fault()] = fault;
    }
    try {
        return fault.type->name == "KillProcess" ? kill(call, fault) : links_.at(fault.container).ask(passed);
    } catch (const AgentUnreachable&) {
        // A server may exit at the first call that fails, before its agent can answer.
        if (!has_exited_of(fault, report_lag)) {
            throw;
        }
        return proof_answer({true, {{"service_exited", true}, {"contact", 1}}});
    }
}

AgentAnswer PodFaults::kill(const AgentCall& call, const InForce& fault) {
    {
        const std::scoped_lock lock(mutex_);
        killed_.insert(fault.run);
    }
    try {
        const std::string route = fmt::format("/services/{}/kill", text_of(call.body, "/params/service"));
        if (AgentAnswer sent = links_.at(fault.container).ask({"POST", route, Json::object(), call.limit});
            sent.status != 200) {
            return sent;
        }
    } catch (const AgentUnreachable&) {  // NOLINT(bugprone-empty-catch): the agent dies with the server
    }
    ContainerRun run;
    const bool ended = wait_for([&] { return (run = run_of(fault.container)).last_ended == fault.run; },
                                call.limit.timeout, call.limit.stop);
    Proof proof{ended && run.last_exit == killed_status, {{"container", fault.run}}};
    if (proof.proven) {
        proof.evidence.update({{"exit_status", killed_status}, {"contact", 1}});
    } else {
        proof.evidence["reason"] = ended ? "the container ended, but not by SIGKILL"
                                         : "kubelet does not report that the container ended";
    }
    const std::scoped_lock lock(mutex_);
    faults_.at(call.fault()).applied = Clock::now();
    return proof_answer(proof);
}

// Whether the server exited by itself under a fault that allows it, and so took the agent with it.
bool PodFaults::has_exited_of(const InForce& fault, Duration patience) const {
    std::optional<PodWatch::Ending> ending;
    return fault.type->may_end_service && !fault.container.empty() &&
           wait_for([&] { return (ending = shared_.watch.end_of(fault.run)).has_value(); }, patience,
                    shared_.abort()) &&
           ending && ending->status != killed_status;
}

// kubelet's back-off is part of the fault, and no failure to recover. Only the next start is waited for, so a
// server that keeps crashing is still judged.
void PodFaults::await_restarts() const {
    for (const PodService& service : layout().services) {
        const ContainerRun down = run_of(service.container);
        bool told = false;
        const auto has_moved_on = [&] {
            const ContainerRun now = run_of(service.container);
            if (now.waiting == "CrashLoopBackOff" && !std::exchange(told, true)) {
                shared_.note(fmt::format("waiting for kubelet to start {} on {} again: {}", service.name,
                                         node_, now.detail.substr(0, now.detail.find(" restarting"))));
            }
            return !now.ended || now.last_ended != down.last_ended;
        };
        wait_for(has_moved_on, longest_restart, shared_.abort(), 50ms);
    }
}

AgentAnswer PodFaults::follow_up(const AgentCall& call) {
    std::unique_lock lock(mutex_);
    if (!faults_.contains(call.fault())) {
        return proof_answer({true, {{"applied", false}}});
    }
    const InForce fault = faults_.at(call.fault());
    lock.unlock();

    const bool is_kill = fault.type->name == "KillProcess";
    bool has_exited = !is_kill && has_exited_of(fault, 0ms);
    AgentAnswer answer = is_kill || has_exited ? proof_answer({true}) : links_.at(fault.container).ask(call);
    has_exited = has_exited || (answer.body.contains("agent_lost") && has_exited_of(fault, report_lag));
    if (has_exited) {
        answer = proof_answer({true, {{"service_exited", true}, {"contact", 1}}});
    }
    if (call.method != "DELETE" || answer.status != 200) {
        return answer;
    }
    // The server's next run is free of the fault.
    const std::string run = run_of(fault.container).id;
    if (const std::optional<Instant> back = shared_.watch.start_of(run);
        (is_kill || has_exited) && back && run != fault.run) {
        answer.body["evidence"]["in_force_ms"] = std::max(between(fault.applied, *back), 0ms).count();
    }
    await_restarts();
    lock.lock();
    faults_.erase(call.fault());
    return answer;
}

}  // namespace failover
