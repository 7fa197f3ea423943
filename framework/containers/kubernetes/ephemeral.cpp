#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/containers/kubernetes/ephemeral.hpp>

namespace failover {
namespace {

constexpr int usual_unprivileged_user = 65534;

// Oldest first.
std::vector<Json> agents_in(const Pod& pod, const std::string& target) {
    std::vector<Json> found;
    std::ranges::copy_if(part_of(pod.object, "/spec/ephemeralContainers"), std::back_inserter(found),
                         [&](const Json& container) {
                             return text_of(container, "/command/0") == "machine-failover" &&
                                    text_of(container, "/command/1") == "resident" &&
                                    text_of(container, "/targetContainerName") == target;
                         });
    return found;
}

// kubelet gives a container that it is still making one of these reasons, or none.
bool cannot_start(const ContainerRun& run) {
    return !run.running &&
           (run.ended || !contains(Strings{"", "ContainerCreating", "PodInitializing"}, run.waiting));
}

bool is_capable(const Json& container) {
    return !part_of(container, "/securityContext/capabilities/add").empty();
}

}  // namespace

EphemeralAgents::EphemeralAgents(const PodLayout& layout, const PodWatch& watch, std::string image)
    : layout_(layout), watch_(watch), image_(std::move(image)) {}

std::string EphemeralAgents::running(const Pod& pod, const std::string& target) {
    std::string newest;
    for (const Json& container : agents_in(pod, target)) {
        newest = pod.run_of(container.at("name")).running ? text_of(container, "/name") : newest;
    }
    return newest;
}

bool EphemeralAgents::has_had(const Pod& pod, const std::string& target) {
    return std::ranges::any_of(agents_in(pod, target), [&](const Json& container) {
        return !pod.run_of(container.at("name")).id.empty();
    });
}

bool EphemeralAgents::is_outdated(const Pod& pod, const std::string& target) {
    return std::ranges::any_of(agents_in(pod, target), [&](const Json& container) {
        return container.at("name") == running(pod, target) &&
               ((!is_capable(container) && submit(pod, describe(pod, target, true), true)) ||
                container.at("image") != image_);
    });
}

std::string EphemeralAgents::admission_refusal() const {
    const std::scoped_lock lock(mutex_);
    return admission_refusal_;
}

// Two campaigns that add an agent at once choose the same name, and so get one agent and one claim.
Json EphemeralAgents::describe(const Pod& pod, const std::string& target, bool capable) const {
    Json container{{"name", fmt::format("failover-{}", agents_in(pod, target).size() + 1)},
                   {"image", image_},
                   {"imagePullPolicy", "IfNotPresent"},
                   {"command", Strings{"machine-failover", "resident"}}};
    if (!target.empty()) {
        container["name"] = fmt::format("{}-{:.40}-pid", text_of(container, "/name"), target);
        container["targetContainerName"] = target;
    }
    Json& security = container["securityContext"];
    if (capable) {
        // Capabilities count only for root.
        security = {{"runAsUser", 0}, {"runAsNonRoot", false}};
        security["capabilities"]["add"] =
            target.empty() ? Strings{"NET_ADMIN", "NET_RAW"} : Strings{"SYS_PTRACE", "KILL", "DAC_OVERRIDE"};
    } else {
        const Json& user = part_of(pod.object, "/spec/securityContext/runAsUser");
        security = {{"runAsUser", user.is_number() && user != 0 ? user : Json(usual_unprivileged_user)},
                    {"runAsNonRoot", true},
                    {"allowPrivilegeEscalation", false}};
        security["capabilities"]["drop"] = Strings{"ALL"};
        security["seccompProfile"]["type"] = "RuntimeDefault";
    }
    return container;
}

bool EphemeralAgents::submit(const Pod& pod, const Json& container, bool dry_run) {
    const Kubectl& kubectl = layout_.kubectl.value();
    Json patch;
    patch["spec"]["ephemeralContainers"].push_back(container);
    try {
        kubectl.cli().run({"patch", "pod", pod.name, "--subresource=ephemeralcontainers",
                           dry_run ? "--dry-run=server" : "--dry-run=none", "--patch", to_text(patch)});
        return true;
    } catch (const ToolFailed& error) {
        if (error.says("invalid subresource")) {
            throw InputError("this kubectl cannot add an ephemeral container; use version 1.33 or later");
        }
        if (!error.says("violates PodSecurity") && !error.says("denied") &&
            !error.says("security context constraint")) {
            throw;
        }
        const std::string remedy = error.says("PodSecurity")
                                       ? fmt::format(
                                             "`kubectl label --overwrite namespace {} "
                                             "pod-security.kubernetes.io/enforce=privileged` "
                                             "would allow it",
                                             kubectl.space())
                                       : "an exception in that policy would allow it";
        const std::string message =
            fmt::format("pod {} may not have the agent's container ({}); {}", pod.name, error.what(), remedy);
        if (!is_capable(container)) {
            throw InputError(message);
        }
        const std::scoped_lock lock(mutex_);
        admission_refusal_ = message +
                             ". DeletePod and EvictPod work as it is: set action.provider to "
                             "PodActionProvider, or write tasks with them alone";
        return false;
    }
}

// A pod's agent without capabilities still holds the campaign's claim.
std::string EphemeralAgents::add(const Pod& pod, const std::string& target) {
    for (const Json& container : agents_in(pod, target)) {
        const ContainerRun run = pod.run_of(container.at("name"));
        if (!run.running && !cannot_start(run) && container.at("image") == image_) {
            return container.at("name");
        }
    }
    const Json container = describe(pod, target, true);
    if (!submit(pod, container, false)) {
        if (!target.empty()) {
            throw NoPlaceForAgent(admission_refusal());
        }
        submit(pod, describe(pod, target, false), false);
    }
    return container.at("name");
}

PodPointer EphemeralAgents::place_for(const std::string& node, const std::string& target) const {
    watch_.require_current();
    PodPointer pod = watch_.pod(node);
    if (!pod || (pod->is_leaving() && running(*pod, target).empty())) {
        throw NoPlaceForAgent("its pod has been deleted");
    }
    if (pod->address.empty()) {
        throw NoPlaceForAgent(fmt::format("pod {} has not started", pod->name));
    }
    if (!target.empty() && !pod->run_of(target).running) {
        throw NoPlaceForAgent(fmt::format("container {} is not running", target));
    }
    return pod;
}

bool EphemeralAgents::has_started(const Pod& pod, const std::string& name) const {
    const ContainerRun run = pod.run_of(name);
    if (run.waiting.find("Image") != std::string::npos) {
        throw InputError(
            fmt::format("pod {} cannot get the agent's image {} ({}); make it with `./dev image`, load it on "
                        "the nodes or "
                        "push it where they can pull it, and set agent.image",
                        pod.name, image_, run.waiting));
    }
    if (cannot_start(run)) {
        throw AgentUnreachable(fmt::format(
            "the agent's container in pod {} does not start from {}: {}", pod.name, image_,
            run.detail.empty() ? "see `kubectl logs " + pod.name + " -c " + name + '`' : run.detail));
    }
    return run.running;
}

Command EphemeralAgents::ensure(const std::string& node, const std::string& target, const CallLimit& limit) {
    const PodPointer pod = place_for(node, target);
    std::string name = running(*pod, target);
    if (name.empty()) {
        name = add(*pod, target);
        const auto is_up = [&] {
            const PodPointer now = place_for(node, target);
            return now->uid == pod->uid ? has_started(*now, name)
                                        : throw NoPlaceForAgent("its pod has been replaced");
        };
        if (!wait_for(is_up, limit.timeout, limit.stop, 50ms)) {
            throw AgentUnreachable(
                fmt::format("the agent's container in pod {} has not started yet", pod->name));
        }
    }
    return layout_.kubectl.value().cli().command({"exec", "--stdin", pod->name, "--container=" + name, "--"});
}

}  // namespace failover
