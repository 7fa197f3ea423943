#include <failover/base/parallel.hpp>
#include <failover/containers/kubernetes/kubernetes_cluster.hpp>
#include <failover/containers/kubernetes/probes.hpp>
#include <machine-failover/protocol/address.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {
namespace {

bool is_on_this_machine(const Pod& pod) {
    return std::ranges::any_of(network::own_addresses(), [&](const network::Address& own) {
        return contains(pod.addresses("hostIP"), own.text());
    });
}

std::string why_not_running(const Pod* pod, const ContainerRun& run) {
    if (pod == nullptr || pod->is_leaving()) {
        return "its pod has ended or been deleted, and no other has taken its place";
    }
    if (run.last_exit) {
        return fmt::format("it exited with status {}{}", *run.last_exit,
                           run.waiting.empty() ? "" : ", and is in " + run.waiting);
    }
    std::string reason = run.detail.empty() ? run.waiting : run.detail;
    for (const Json& condition : part_of(pod->object, "/status/conditions")) {
        reason = reason.empty() ? text_of(condition, "/message") : reason;
    }
    return fmt::format("pod {} has not started it{}", pod->name, reason.empty() ? "" : ": " + reason);
}

}  // namespace

ClusterKind KubernetesCluster::kind() {
    return {
        "kubernetes", "The pods that selectors match in one namespace, through the user's own kubectl.",
        ContainerCluster::settings() + Declarations{{"kubernetes.probes",
                                                     SettingType::choice,
                                                     "spare",
                                                     "Whether network faults leave kubelet's probes alone.",
                                                     {"spare", "hit"}}},
        [](const Config& config, const Settings& settings, const fs::path& run_dir) {
            return std::make_unique<KubernetesCluster>(PodLayout::read(config, settings), settings, run_dir);
        }};
}

KubernetesCluster::KubernetesCluster(PodLayout layout, const Settings& settings, const fs::path& run_dir)
    : ContainerCluster(layout.topology, settings, run_dir),
      layout_(std::move(layout)),
      ephemeral_(layout_, watch_, settings.text("agent.image")),
      shared_{layout_,
              watch_,
              ephemeral_,
              std::bind_front(&KubernetesCluster::network_file, this),
              [this](const std::string& message) { note(message); },
              [this] { return aborted(); }},
      watch_(layout_) {
    for (const auto& [name, node] : layout_.nodes) {
        faults_.try_emplace(name, shared_, name);
    }
    locate_by([this](const std::string& node) { return watch_.address(node); });
}

KubernetesCluster::~KubernetesCluster() {
    release_claims();
}

void KubernetesCluster::check_permissions() {
    const Strings needed{"watch pods", "get pods", "patch pods/ephemeralcontainers", "create pods/exec"};
    Strings all{"delete pods", "create pods/eviction", "list services", "get pods/log"};
    all.insert(all.begin(), needed.begin(), needed.end());
    lacking_ = map_in_parallel(
        all, [this](const std::string& permission) { return kubectl().may(permission) ? "" : permission; });
    std::erase(lacking_, "");
    if (std::ranges::find_first_of(lacking_, needed) != lacking_.end()) {
        throw InputError(kubectl().lacks(lacking_));
    }
    if (const std::string lack = lack_of("get pods/log"); !lack.empty()) {
        note("the report will have no logs: " + lack);
    }
}

std::string KubernetesCluster::lack_of(const std::string& permission) const {
    return contains(lacking_, permission) ? kubectl().lacks({permission}) : "";
}

void KubernetesCluster::connect(const std::stop_token& /*stop*/) {
    require_real();
    note(fmt::format("the cluster is {}: {}", kubectl().describe(), join(names_of(topology().nodes))));
    for (const Service& service : topology().services) {
        const PodNode& first = layout_of(service.nodes.front());
        if (first.pod->container_names().size() > 1) {
            note(fmt::format("faults on {} hit container {}; its pods have {}", service.name,
                             find_named(first.services, service.name)->container,
                             join(first.pod->container_names())));
        }
    }
    for (const std::string& doubt : layout_.doubts()) {
        note(doubt);
    }
    check_permissions();
    watch_.start(std::bind_front(&KubernetesCluster::tell_of_changes, this));
}

std::string KubernetesCluster::ruled_out(const std::string& type) const {
    if (type == "StopProcess" || type == "RestartProcess" || type == "CrashLoop") {
        return "kubelet alone decides when a container starts again; DeletePod stops a server cleanly";
    }
    if (type == "ExhaustFileDescriptors") {
        return "the lowered limit would stay if the agent's container died";
    }
    if (const std::string lack = type == "Partition" ? lack_of("list services") : ""; !lack.empty()) {
        return "a cut would leak through a Service's address, since " + lack;
    }
    if (std::string reason = ContainerCluster::ruled_out(type); !reason.empty()) {
        return reason;
    }
    return type.empty() || ephemeral_.admission_refusal().empty() ? "" : "the agent may have no capabilities";
}

std::string KubernetesCluster::obstacle(const std::string& node, const std::string& type,
                                        const std::string& service) {
    if (const std::string refused = ephemeral_.admission_refusal(); !refused.empty()) {
        throw InputError(fmt::format("{} cannot run here: {}", type, refused));
    }
    return ContainerCluster::obstacle(node, type, service);
}

Element KubernetesCluster::network_file(const Pod& pod, const PodNode& node) const {
    Element file = agent_file();
    if (keys().text("kubernetes.probes") == "spare") {
        file.children.push_back(property_element(
            "protect.probes", join(protect_probes(pod, node.services, is_on_this_machine(pod)).spared)));
        file.children.push_back(property_element("protect.probes.from", join(pod.addresses("hostIP"))));
    }
    return file;
}

void KubernetesCluster::await_servers(const std::stop_token& stop) const {
    std::string late;
    std::string told;
    const auto all_run = [&] {
        late.clear();
        for (const auto& [name, node] : layout_.nodes) {
            for (const PodService& service : node.services) {
                const ServiceStatus status = status_of(name, service);
                late = status.running ? late : describe_stop(name, status);
            }
        }
        if (!late.empty() && std::exchange(told, late) != late) {
            note("waiting: " + late);
        }
        return late.empty();
    };
    if (!wait_for(all_run, keys().duration("start.timeout"), stop, 100ms)) {
        throw ServiceNotReady(late);
    }
}

void KubernetesCluster::bring_agents(const std::stop_token& stop) {
    await_servers(stop);
    const PodNode& first = layout_.nodes.begin()->second;
    const Strings exposed =
        protect_probes(*first.pod, first.services, is_on_this_machine(*first.pod)).exposed;
    if (!exposed.empty() && keys().text("kubernetes.probes") == "spare") {
        note(fmt::format(
            "network faults also hit {}, which cannot be told from clients on the same node; run the "
            "campaign as a Job to spare it",
            join(exposed, " and ")));
    }
    // One pod first, so that a refusal leaves a dead container in that pod alone.
    const CallLimit limit{keys().duration("agent.image.timeout"), stop};
    const Instant began = Clock::now();
    try {
        faults_.begin()->second.bring_agents(limit);
    } catch (const AgentUnreachable& error) {
        if (since(began) < limit.timeout) {
            throw;
        }
        throw InputError(fmt::format("{}; if {} is slow to pull, raise agent.image.timeout", error.what(),
                                     keys().text("agent.image")));
    }
    map_in_parallel(faults_, [&](auto& entry) {
        if (entry.first != faults_.begin()->first) {
            entry.second.bring_agents(limit);
        }
    });
}

Strings KubernetesCluster::examine() {
    Strings problems = ContainerCluster::examine();
    std::ranges::copy(layout_.doubts(), std::back_inserter(problems));
    problems.push_back(ephemeral_.admission_refusal());
    problems.push_back(lacking_.empty() ? "" : kubectl().lacks(lacking_));
    std::erase(problems, "");
    return problems;
}

ServiceStatus KubernetesCluster::status_of(const std::string& node, const PodService& service) const {
    const PodPointer pod = watch_.pod(node);
    const ContainerRun run = pod ? pod->run_of(service.container) : ContainerRun();
    ServiceStatus status{.name = service.name, .running = run.running && !pod->is_leaving()};
    if (!status.running) {
        status.reason = why_not_running(pod.get(), run);
    } else if (const std::optional<Instant> started = watch_.start_of(run.id)) {
        // A short uptime between two tasks means an exit. A new pod's first run, as after a rollout, follows
        // none.
        if (run.last_exit || since(*started) < keys().duration("recovery.uptime")) {
            status.uptime = since(*started);
        }
    }
    return status;
}

// A pod that is not ready gets no traffic from its Services. Some systems keep a standby so on purpose.
std::string KubernetesCluster::why_unready(const std::string& node, const ServiceStatus& service) {
    const PodPointer pod = watch_.pod(node);
    const bool ready =
        pod && pod->run_of(find_named(layout_of(node).services, service.name)->container).ready;
    {
        const std::scoped_lock lock(mutex_);
        if (ready) {
            was_ready_.emplace(node, service.name);
        } else if (was_ready_.contains({node, service.name})) {
            return "kubelet does not count it as ready";
        }
    }
    return AgentCluster::why_unready(node, service);
}

UnreadyServices KubernetesCluster::unready_services(Duration least_uptime) {
    UnreadyServices unready = AgentCluster::unready_services(least_uptime);
    if (unready.empty()) {
        map_in_parallel(faults_,
                        [this](auto& entry) { entry.second.revive_agents({patience(), aborted()}); });
    }
    return unready;
}

// A pod that calls a peer through a Service sees only the Service's address.
Strings KubernetesCluster::with_cluster_addresses(Strings peers) const {
    const Json services =
        lack_of("list services").empty() ? kubectl().get(kubectl().path("services")) : Json();
    for (const auto& [name, node] : layout_.nodes) {
        const PodPointer pod = watch_.pod(name);
        if (!pod || !contains(peers, watch_.address(name))) {
            continue;
        }
        for (const Json& service : part_of(services, "/items")) {
            for (const Json& address : part_of(service, "/spec/clusterIPs")) {
                if (address != "None" && pod->is_selected_by(part_of(service, "/spec/selector"))) {
                    peers.push_back(address);
                }
            }
        }
    }
    return peers;
}

AgentAnswer KubernetesCluster::answer(const std::string& node, const AgentCall& call) {
    if (call.is("GET", "/status")) {
        AgentStatus status = faults_.at(node).status(call.limit);
        watch_.require_current();
        for (const PodService& service : layout_of(node).services) {
            status.services.push_back(status_of(node, service));
        }
        const PodPointer pod = watch_.pod(node);
        status.addresses = pod ? pod->addresses() : Strings();
        return {200, status};
    }
    AgentCall passed = call;
    if (const std::string peers = text_of(call.body, "/params/peers");
        !peers.empty() && lower(peers) != "all") {
        passed.body["params"]["peers"] = join(with_cluster_addresses(split(peers)), ",");
    }
    return faults_.at(node).answer(passed);
}

void KubernetesCluster::tell_of_changes(const std::string& node, const Pod& before, const Pod& after) const {
    if (before.uid != after.uid) {
        note(fmt::format("{} is a new pod now{}", node, after.name == node ? "" : ", called " + after.name));
        return;
    }
    for (const PodService& service : layout_of(node).services) {
        const ContainerRun run = after.run_of(service.container);
        if (!run.last_exit || run.last_ended == before.run_of(service.container).last_ended ||
            after.is_leaving() || faults_.at(node).has_killed(run.last_ended)) {
            continue;
        }
        std::string cause;
        try {
            const Json events = kubectl().get(
                kubectl().path("events?fieldSelector=reason%3DKilling,involvedObject.uid%3D" + after.uid));
            for (const Json& event : part_of(events, "/items")) {
                cause =
                    fmt::format("; kubelet's latest word on this pod is \"{}\"", text_of(event, "/message"));
            }
        } catch (const ToolFailed&) {  // NOLINT(bugprone-empty-catch): the exit is told without its cause
        }
        note(fmt::format("{} on {} ended with status {}, and kubelet restarts it{}", service.name, node,
                         *run.last_exit, cause));
    }
}

std::string KubernetesCluster::logs_of(const Pod& pod, const PodService& service, bool previous) const {
    try {
        return kubectl().cli().run(
            {"get", "--raw",
             kubectl().path(fmt::format("pods/{}/log?container={}&timestamps=true&tailLines=1000&previous={}",
                                        pod.name, service.container, previous))},
            {}, 10s);
    } catch (const ToolFailed&) {
        return {};
    }
}

void KubernetesCluster::save_logs_of(const std::string& node) const {
    const PodPointer pod = watch_.pod(node);
    for (const PodService& service : pod ? layout_of(node).services : std::vector<PodService>()) {
        write_log(node, service.name, logs_of(*pod, service, false));
        if (pod->run_of(service.container).last_exit) {
            write_log(node, service.name + ".before-restart", logs_of(*pod, service, true));
        }
    }
}

void KubernetesCluster::save_last_logs(const std::string& node) const {
    const PodPointer pod = watch_.pod(node);
    for (const PodService& service : pod ? layout_of(node).services : std::vector<PodService>()) {
        write_log(node, service.name + ".deleted-pod", logs_of(*pod, service, false));
    }
}

std::string KubernetesCluster::advice_on_reach() const {
    return "run the campaign inside the cluster, as a Job. A port-forward would pass by every network fault";
}

}  // namespace failover
