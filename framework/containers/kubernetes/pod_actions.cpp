#include <failover/base/parallel.hpp>
#include <failover/containers/kubernetes/kubernetes_cluster.hpp>
#include <failover/containers/kubernetes/pod_actions.hpp>
#include <failover/core/offers.hpp>

namespace failover {
namespace {

struct Removal {
    const char* type;
    const char* help;
    const char* verb;
    const char* permission;
    bool evicts;
};

constexpr std::array<Removal, 2> removals{{
    {"DeletePod", "Deletes a pod, and waits for the one that takes its place.", "deleting", "delete pods",
     false},
    {"EvictPod", "Evicts a pod as a drain does, once its disruption budget allows, and waits for the next.",
     "evicting", "create pods/eviction", true},
}};

// There is nothing to undo, so it needs no lease: the pod's owner makes the next one.
class RemovePod final : public Action {
public:
    RemovePod(ActionCall call, const Removal& removal) : call_(std::move(call)), removal_(removal) {}

    std::string doing(const std::string& whom) const override {
        return fmt::format("{} pod {}", removal_.verb, whom);
    }
    Strings out_of_action() const override { return call_.nodes; }

    Proof inject(const std::stop_token& stop) override {
        const std::vector<Proof> proofs =
            map_in_parallel(call_.nodes, [&](const std::string& node) { return remove(node, stop); });
        Proof all{true, {{"contact", std::ranges::count(proofs, true, &Proof::proven)}}};
        for (std::size_t index = 0; index < proofs.size(); ++index) {
            all.evidence["nodes"][call_.nodes[index]] = proofs[index].evidence;
            if (!proofs[index].proven && std::exchange(all.proven, false)) {
                all.evidence["reason"] = fmt::format("{}: {}", call_.nodes[index], proofs[index].reason());
            }
        }
        return all;
    }

    // A pod that never comes is the cluster's failure, which the health check reports.
    Proof heal() override {
        Proof healed{.proven = true};
        const auto all_back = [&] {
            return std::ranges::all_of(call_.nodes, [&](const std::string& node) {
                const PodPointer pod = cluster().watch().pod(node);
                if (!pod || pod->is_leaving()) {
                    return false;
                }
                healed.evidence["nodes"][node] = {{"pod", pod->name}, {"address", pod->address}};
                return std::ranges::none_of(
                    cluster().layout_of(node).services,
                    [&](const PodService& service) { return pod->run_of(service.container).id.empty(); });
            });
        };
        wait_for(all_back, call_.context.settings.duration("recovery.timeout"), cluster().aborted(), 50ms);
        return healed;
    }

private:
    const KubernetesCluster& cluster() const {
        return dynamic_cast<const KubernetesCluster&>(*call_.context.cluster);
    }

    // The uid keeps a late request from hitting the next pod of that name.
    void request_removal(const Pod& pod) const {
        const Kubectl& kubectl = cluster().kubectl();
        Json options{{"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"preconditions", {{"uid", pod.uid}}}};
        if (call_.params.given("grace")) {
            options["gracePeriodSeconds"] = call_.params.duration("grace") / 1s;
        }
        const Json eviction{{"apiVersion", "policy/v1"},
                            {"kind", "Eviction"},
                            {"metadata", {{"name", pod.name}}},
                            {"deleteOptions", options}};
        kubectl.cli().run({removal_.evicts ? "create" : "delete", "--filename=-", "--raw",
                           kubectl.path("pods/" + pod.name + (removal_.evicts ? "/eviction" : ""))},
                          to_text(removal_.evicts ? eviction : options));
    }

    Proof remove(const std::string& node, const std::stop_token& stop) const {
        const PodPointer pod = cluster().watch().pod(node);
        if (!pod || pod->is_leaving()) {
            return {false, {{"reason", "its pod has been deleted already"}, {"applied", false}}};
        }
        cluster().save_last_logs(node);
        Proof proof{.evidence = {{"pod", pod->name}, {"uid", pod->uid}}};
        const auto is_settled = [&] {
            try {
                request_removal(*pod);
                proof.evidence.erase("reason");
                return true;
            } catch (const ToolFailed& error) {
                proof.evidence["reason"] = error.what();
                return !error.says("disruption budget");
            }
        };
        wait_for(is_settled, call_.timeout, stop, 1s);
        if (proof.evidence.contains("reason")) {
            return proof;
        }
        const Duration grace =
            call_.params.given("grace")
                ? call_.params.duration("grace")
                : std::chrono::seconds(pod->object.at("spec").value("terminationGracePeriodSeconds", 30));
        proof.proven =
            wait_for([&] { return !cluster().watch().exists(pod->uid); }, grace + call_.timeout, stop, 50ms);
        if (!proof.proven) {
            proof.evidence["reason"] = "the pod is still there after its grace period";
        }
        return proof;
    }

    ActionCall call_;
    const Removal& removal_;
};

std::string removal_obstacle(const Removal& removal, const Context& context, const std::string& node) {
    if (context.topology.kind != "kubernetes") {
        return "it needs <cluster kind=\"kubernetes\">";
    }
    const auto* const cluster = dynamic_cast<const KubernetesCluster*>(context.cluster);
    if (cluster == nullptr) {
        return {};
    }
    const PodNode& layout = cluster->layout_of(node);
    if (layout.pod->owner_kind().empty()) {
        return fmt::format("nothing would make pod {} again, since it has no owner", node);
    }
    const bool loses_data = context.settings.given("system") &&
                            std::ranges::all_of(layout.services, [&](const PodService& service) {
                                return layout.pod->lasting_mounts(service.container).empty();
                            });
    if (loses_data && !contains(context.settings.list("safety.allow"), removal.type)) {
        return fmt::format(
            "it is destructive, since pod {} has no volume that outlives it, and safety.allow does not name "
            "it",
            node);
    }
    return cluster->lack_of(removal.permission);
}

Offers pod_offers(const Context& context) {
    Offers offers;
    const std::vector<Service>& services = context.topology.services;
    for (const Service& service : context.topology.kind == "kubernetes" ? services : std::vector<Service>()) {
        for (const Removal& removal : removals) {
            offers.push_back(
                offer_of(removal.type, service.name, "random", 2 / static_cast<double>(services.size())));
        }
    }
    return offers;
}

}  // namespace

void register_pod_actions(Registry& registry) {
    for (const Removal& removal : removals) {
        registry.actions.add({
            .name = removal.type,
            .help = removal.help,
            .kind = ActionClass::down,
            .lasts = false,
            .needs_service = false,
            .params = {{"grace",
                        SettingType::duration,
                        "",
                        "How long its containers may take to stop; by default, as the pod says.",
                        {},
                        1000,
                        3'600'000}},
            .obstacle = [&removal](
                            const Context& context, const PlannedAction& /*action*/,
                            const Settings& /*params*/,
                            const std::string& node) { return removal_obstacle(removal, context, node); },
            .make = [&removal](const ActionCall& call) { return std::make_unique<RemovePod>(call, removal); },
            .contact = {"pods", "check that the pod exists when the action begins"},
        });
    }
    Component<ActionProvider> provider = provider_of(
        "PodActionProvider",
        "In Kubernetes, offers DeletePod and EvictPod. It joins a system's own provider by default.",
        pod_offers);
    provider.always = true;
    registry.providers.add(std::move(provider));
}

}  // namespace failover
