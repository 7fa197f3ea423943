#include <failover/containers/container_cluster.hpp>
#include <failover/containers/docker/layout.hpp>
#include <failover/hosts/cluster_element.hpp>

namespace failover {
namespace {

class DockerLayoutReader {
public:
    DockerLayoutReader(const Config& config, const Settings& settings)
        : config_(config),
          cluster_(config.attributes(cluster_element(config), {{"kind"}, {"project"}, {"network"}})),
          layout_{.project = cluster_.text("project"), .network = cluster_.text("network")} {
        layout_.topology.kind = "docker";
        layout_.topology.name =
            settings.given("cluster.name") ? settings.text("cluster.name") : layout_.project;
        if (settings.flag("docker.recreate") && layout_.project.empty()) {
            settings.reject("docker.recreate",
                            "only a Compose project can be made afresh; give <cluster project>");
        }
        if (!settings.flag("cluster.assumed")) {
            layout_.engine.emplace();
        }
    }

    DockerLayout read() {
        if (layout_.engine && !layout_.project.empty()) {
            project_ = layout_.engine->project(layout_.project);
            if (project_.empty()) {
                cluster_.reject("project", layout_.engine->lacks_project(layout_.project));
            }
        }
        for (const Element& element : cluster_element(config_).children) {
            if (element.name == "service") {
                read_service(element);
            }
        }
        check_found_nodes(layout_.topology, config_);
        return std::move(layout_);
    }

private:
    // By node. A Compose service with replicas gives a node for each.
    std::map<std::string, DockerContainer> containers_called(const std::string& name,
                                                             const Settings& service) const {
        const auto of_project = project_.find(name);
        const std::vector<DockerContainer> found = of_project != project_.end() ? of_project->second
                                                   : layout_.engine
                                                       ? layout_.engine->inspect({name})
                                                       : std::vector{DockerContainer(Json::object())};
        if (found.empty()) {
            Strings known;
            for (const auto& [other, containers] : project_) {
                known.push_back(other);
            }
            service.reject("nodes",
                           unknown_name(known.empty() ? "container" : "Compose service", name, known));
        }
        std::map<std::string, DockerContainer> nodes;
        for (const DockerContainer& container : found) {
            nodes.emplace(found.size() == 1
                              ? name
                              : name + '-' + container.label("com.docker.compose.container-number"),
                          container);
        }
        return nodes;
    }

    void check_container(const DockerContainer& container, const Settings& service) const {
        const std::string mode = text_of(container.object, "/HostConfig/NetworkMode");
        if (mode == "host" || mode.starts_with("container:")) {
            service.reject("nodes",
                           fmt::format("{} has network_mode {}, so a network fault there would hit more "
                                       "than the container; give it a network of its own",
                                       container.name, mode));
        }
        if (part_of(container.object, "/HostConfig/AutoRemove") == true) {
            service.reject("nodes",
                           container.name + " was started with --rm, so a kill would remove it for good");
        }
        const Json& networks = part_of(container.object, "/NetworkSettings/Networks");
        if (!layout_.network.empty() && layout_.engine && !networks.contains(layout_.network)) {
            cluster_.reject("network",
                            fmt::format("{} is not in network {}", container.name, layout_.network));
        }
        if (layout_.engine && std::ranges::any_of(layout_.members, [&](const auto& member) {
                return member.second.container == container.name;
            })) {
            service.reject(
                "nodes",
                container.name + " is named twice; a container is one service, since it dies as a whole");
        }
    }

    void read_service(const Element& element) {
        element.allow_children({});
        const Settings service =
            config_.attributes(element, common_service_attributes() + Declarations{{"dir"}});
        if (service.list("nodes").empty()) {
            element.origin.reject("this <service> needs `nodes`: its Compose services, or its containers");
        }
        std::map<std::string, std::string> addresses;
        for (const std::string& name : service.list("nodes")) {
            for (const auto& [node, container] : containers_called(name, service)) {
                check_container(container, service);
                const std::string policy = text_of(container.object, "/HostConfig/RestartPolicy/Name");
                layout_.members[node] = {container.name, service.text("name"),
                                         service.given("dir") ? service.text("dir") : container.data_dir(),
                                         !policy.empty() && policy != "no"};
                addresses[node] = container.address(layout_.network);
            }
        }
        add_found_service(layout_.topology, config_, element,
                          {.name = service.text("name"), .port = static_cast<int>(service.integer("port"))},
                          addresses);
    }

    const Config& config_;
    Settings cluster_;
    DockerLayout layout_;
    std::map<std::string, std::vector<DockerContainer>> project_;
};

}  // namespace

DockerLayout DockerLayout::read(const Config& config, const Settings& settings) {
    try {
        return DockerLayoutReader(config, settings).read();
    } catch (const ToolFailed& error) {
        throw ClusterUnreachable(fmt::format("cannot list the containers: {}", error.what()));
    }
}

}  // namespace failover
