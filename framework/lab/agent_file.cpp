#include <fmt/core.h>

#include <failover/lab/agent_file.hpp>
#include <failover/lab/sandbox.hpp>
#include <machine-failover/protocol/messages.hpp>

namespace failover {
namespace {

Element managed_service(const ServiceBlueprint& service, const Instance& instance, const fs::path& run_dir) {
    Strings written;
    for (const auto& [path, content] : instance.files) {
        written.push_back(path);
    }
    Element element{
        .name = "service",
        .attributes = {{"name", service.name},
                       {"dir", instance.dir},
                       {"port", service.port == 0 ? "" : std::to_string(service.port)},
                       {"log", escape_expansion(service_log(run_dir, instance.node, service.name).string())},
                       {"boot", fmt::format("{}", service.boot)},
                       {"supervised", fmt::format("{}", service.supervised)},
                       {"unprivileged", "true"},
                       {"keep", escape_expansion(join(written))}},
        .children = {{.name = "run", .text = escape_expansion(instance.start)}}};
    if (!instance.stop.empty()) {
        element.children.push_back({.name = "stop", .text = escape_expansion(instance.stop)});
    }
    return element;
}

}  // namespace

fs::path service_log(const fs::path& run_dir, const std::string& node, const std::string& service) {
    return run_dir / "logs" / node / (service + ".log");
}

fs::path write_agent_file(const Blueprint& blueprint, const Node& node, const std::string& token,
                          const std::string& volume_size, const fs::path& run_dir) {
    Strings destructive;
    for (const FaultType& type : fault_types()) {
        if (type.destructive) {
            destructive.push_back(type.name);
        }
    }
    const std::map<std::string, std::string> properties{
        {"listen", fmt::format("{}:{}", node.address, default_agent_port)},
        {"listen.insecure", "true"},
        {"token.file", "token"},
        {"state.dir", "state"},
        {"node.name", node.name},
        {"cluster.name", blueprint.topology.name},
        {"safety.allow", join(destructive)},
        {"volume.dir", volume_of(node.name)},
        {"volume.size", volume_size},
    };
    Element root{"configuration"};
    for (const auto& [name, value] : properties) {
        root.children.push_back({"property", {{"name", name}, {"value", value}}});
    }
    for (const ServiceBlueprint& service : blueprint.services) {
        for (const Instance& instance : service.instances) {
            if (instance.node == node.name) {
                root.children.push_back(managed_service(service, instance, run_dir));
            }
        }
    }
    const fs::path home = lab_root / "agents" / node.name;
    fs::create_directories(home);
    write_file(home / "token", token, 0600);
    write_file(home / "agent.xml", to_xml(root), 0600);
    return home / "agent.xml";
}

}  // namespace failover
