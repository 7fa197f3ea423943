#include <set>

#include <failover/containers/container_cluster.hpp>
#include <failover/containers/kubernetes/layout.hpp>
#include <failover/hosts/cluster_element.hpp>

namespace failover {
namespace {

std::vector<PodPointer> assumed_pods(const Settings& service) {
    std::vector<PodPointer> pods;
    for (int index = 0; index < 3; ++index) {
        Json pod;
        pod["metadata"]["name"] = fmt::format("{}-{}", service.text("name"), index);
        pod["spec"]["containers"][0]["name"] =
            service.text(service.given("container") ? "container" : "name");
        pods.push_back(std::make_shared<const Pod>(std::move(pod)));
    }
    return pods;
}

std::string no_match(const Kubectl& kubectl, const std::string& selector) {
    constexpr std::size_t most_shown = 8;
    std::set<std::string> labels;
    for (const PodPointer& pod : kubectl.living_pods("")) {
        for (const char* const key : {"app", "app.kubernetes.io/name"}) {
            const Json& own = part_of(pod->object, "/metadata/labels");
            if (own.contains(key) && labels.size() < most_shown) {
                labels.insert(fmt::format("{}={}", key, own.value(key, "")));
            }
        }
    }
    return fmt::format(
        "'{}' matches no pod in {}; correct it or the namespace{}. `kubectl get pods --show-labels` shows "
        "every label",
        selector, kubectl.describe(),
        labels.empty() ? "" : ": pods there have " + join({labels.begin(), labels.end()}));
}

PodService place_in_pod(const Settings& service, const PodNode& node) {
    const Pod& pod = *node.pod;
    for (const char* const shared : {"hostNetwork", "hostPID"}) {
        if (part_of(pod.object, std::string("/spec/") + shared) == true) {
            service.reject("selector",
                           fmt::format("pod {} has {}, so a fault there would hit its whole node; leave it "
                                       "out, or test that node with <cluster kind=\"hosts\">",
                                       pod.name, shared));
        }
    }
    const int port = static_cast<int>(service.integer("port"));
    const std::string container = service.given("container") ? service.text("container")
                                                             : pod.container_for(service.text("name"), port);
    if (container.empty()) {
        service.reject(
            "selector",
            fmt::format(
                "pod {} has the containers {}, and none declares port {}; name the server's with `container`",
                pod.name, join(pod.container_names()), port));
    }
    if (pod.container(container).is_null()) {
        service.reject("container", fmt::format("pod {} has no container {}", pod.name, container));
    }
    if (const auto other = std::ranges::find(node.services, container, &PodService::container);
        other != node.services.end()) {
        service.reject(
            "selector",
            fmt::format("container {} of {} is service {} already; say which one is meant with `container`",
                        container, pod.name, other->name));
    }
    const Strings mounts = pod.lasting_mounts(container);
    return {service.text("name"), container,
            service.given("dir") ? service.text("dir")
            : mounts.size() == 1 ? mounts.front()
                                 : "/",
            port};
}

void read_pod_service(PodLayout& layout, const Config& config, const Element& element) {
    element.allow_children({});
    Declarations attributes =
        common_service_attributes() +
        Declarations{{.name = "selector", .required = true}, {"container", SettingType::name}, {"dir"}};
    std::erase_if(attributes, [](const Setting& attribute) { return attribute.name == "nodes"; });
    const Settings service = config.attributes(element, attributes);
    const std::string selector = service.text("selector");
    std::vector<PodPointer> pods =
        layout.kubectl ? layout.kubectl->living_pods(selector) : assumed_pods(service);
    // A backup or a migration often has the labels of its servers.
    std::erase_if(pods, [](const PodPointer& pod) { return pod->owner_kind() == "Job"; });
    if (pods.empty() && layout.kubectl) {
        service.reject("selector", no_match(*layout.kubectl, selector));
    }
    std::map<std::string, std::string> addresses;
    for (const PodPointer& pod : pods) {
        PodNode& node = layout.nodes.try_emplace(pod->name, PodNode{selector, pod}).first->second;
        node.services.push_back(place_in_pod(service, node));
        addresses[pod->name] = pod->address;
    }
    add_found_service(layout.topology, config, element,
                      {.name = service.text("name"), .port = static_cast<int>(service.integer("port"))},
                      addresses);
}

// A service's port may be a proxy's. If it is in another service's container, the two have been swapped, and
// every fault would hit the wrong one.
void reject_swapped_containers(const PodNode& node, const Element& cluster) {
    for (const PodService& service : node.services) {
        const std::string declaring = node.pod->container_declaring(service.port);
        const auto other = std::ranges::find(node.services, declaring, &PodService::container);
        if (other != node.services.end() && other->name != service.name) {
            cluster.origin.reject(fmt::format(
                "{} is said to be container {} of pod {}, but container {} declares its port {}; correct "
                "`container`, or leave it out",
                service.name, service.container, node.pod->name, declaring, service.port));
        }
    }
}

}  // namespace

PodLayout PodLayout::read(const Config& config, const Settings& settings) {
    const Element& element = cluster_element(config);
    const Settings cluster =
        config.attributes(element, {{"kind"}, {"context"}, {"namespace", SettingType::name}});
    PodLayout layout;
    layout.topology.kind = "kubernetes";
    layout.topology.name = settings.text("cluster.name");
    if (!settings.flag("cluster.assumed")) {
        const Kubectl& kubectl = layout.kubectl.emplace(cluster.text("context"), cluster.text("namespace"));
        if (layout.topology.name.empty()) {
            layout.topology.name = kubectl.space();
        }
    }
    for (const Element& child : element.children) {
        if (child.name == "service") {
            read_pod_service(layout, config, child);
        }
    }
    for (const auto& [name, node] : layout.nodes) {
        reject_swapped_containers(node, element);
    }
    check_found_nodes(layout.topology, config);
    return layout;
}

Strings PodLayout::doubts() const {
    Strings sentences;
    for (const Service& service : topology.services) {
        const PodNode& node = nodes.at(service.nodes.front());
        const std::string& own = find_named(node.services, service.name)->container;
        if (const std::string other = node.pod->container_declaring(service.port);
            !other.empty() && other != own) {
            sentences.push_back(
                fmt::format("port {} of {} is declared by container {}, but faults hit {}; unless "
                            "{} is only a proxy, they miss the server, so remove `container`",
                            service.port, service.name, other, own, other));
        }
    }
    return sentences;
}

}  // namespace failover
