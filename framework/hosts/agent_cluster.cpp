#include <fmt/core.h>

#include <failover/agent_client/nonsense.hpp>
#include <failover/base/error.hpp>
#include <failover/base/parallel.hpp>
#include <failover/core/unobservable.hpp>
#include <failover/hosts/agent_cluster.hpp>

namespace failover {
namespace {

void append(Strings& to, const Strings& more) {
    to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

fs::path agent_program() {
    fs::path program = own_executable().replace_filename("machine-failover");
    if (!fs::exists(program)) {
        throw InputError(fmt::format("the agent {} is missing", program.string()));
    }
    return program;
}

AgentClient* AgentCluster::agent(const std::string& node) {
    const auto found = agents_.find(node);
    return found == agents_.end() ? nullptr : found->second.get();
}

std::string AgentCluster::obstacle(const std::string& node, const std::string& type,
                                   const std::string& service) {
    const std::scoped_lock lock(mutex_);
    if (!first_status_.contains(node)) {
        first_status_.emplace(node, agents_.at(node)->status());
    }
    return first_status_.at(node).obstacle(type, service);
}

Healing AgentCluster::heal_all() {
    const auto heal_node = [](const Agents::value_type& entry) {
        const auto& [node, client] = entry;
        Healing healing;
        try {
            for (const HealedFault& fault : client->heal_all({2min})) {
                const std::string what = fmt::format("{} on {}", fault.type, node);
                if (fault.proof.proven) {
                    healing.healed.push_back(what);
                } else {
                    healing.remaining.push_back(fmt::format("{}: {}", what, fault.proof.reason()));
                }
            }
        } catch (const AgentError& error) {
            healing.remaining.push_back(fmt::format("any fault on {}: {}", node, error.what()));
        }
        return healing;
    };
    Healing all;
    for (const Healing& healing : map_in_parallel(agents_, heal_node)) {
        append(all.healed, healing.healed);
        append(all.remaining, healing.remaining);
    }
    return all;
}

std::string AgentCluster::describe_stop(const std::string& node, const ServiceStatus& service) const {
    return service.exit_status
               ? fmt::format("{} on {} exited with status {}", service.name, node, *service.exit_status)
               : fmt::format("{} on {} is not running: {}", service.name, node, service.reason);
}

// Throws Unobservable.
AgentStatus AgentCluster::survey(const std::string& node) {
    const AgentClient& client = *agents_.at(node);
    try {
        const Json reply = client.call("GET", "/status", {}, {patience_});
        try {
            AgentStatus status = reply;
            // A relay has no instance, being a new process each time.
            const Incarnation now{status.boot_id, reply.value("instance", "")};
            const std::scoped_lock lock(mutex_);
            const Incarnation before = std::exchange(incarnations_[node], now);
            if (before.boot == now.boot && before.agent != now.agent) {
                throw Unobservable(fmt::format("the agent on {} restarted", node));
            }
            return status;
        } catch (const Json::exception&) {
            throw AgentNonsense(client.endpoint(), fmt::format("'{:.200}'", to_text(reply)));
        }
    } catch (const AgentError& error) {
        throw Unobservable(fmt::format("lost the agent on {}: {}", node, error.what()));
    }
}

Strings AgentCluster::stopped_services() {
    struct Answer {
        Strings stopped;
        Strings troubles;
    };
    const auto ask_node = [this](const Agents::value_type& entry) {
        const std::string& node = entry.first;
        Answer answer;
        try {
            for (const ServiceStatus& status : survey(node).services) {
                const Service* const service = find_named(topology().services, status.name);
                if (!status.running && service != nullptr && contains(service->nodes, node)) {
                    answer.stopped.push_back(describe_stop(node, status));
                }
            }
        } catch (const Unobservable& error) {
            answer.troubles.emplace_back(error.what());
        }
        return answer;
    };
    Answer all;
    for (const Answer& answer : map_in_parallel(agents_, ask_node)) {
        append(all.stopped, answer.stopped);
        append(all.troubles, answer.troubles);
    }
    if (!all.troubles.empty()) {
        append(all.troubles, all.stopped);
        throw Unobservable(join(all.troubles, "\n"));
    }
    return all.stopped;
}

}  // namespace failover
