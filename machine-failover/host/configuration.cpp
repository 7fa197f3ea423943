#include <arpa/inet.h>
#include <fmt/core.h>

#include <machine-failover/host/configuration.hpp>
#include <machine-failover/host/container_runner.hpp>
#include <machine-failover/protocol/gateway.hpp>

namespace failover {
namespace {

Declarations service_attributes(const Families& families) {
    Declarations declarations =
        agent_service_attributes() + Declarations{{"pod.container", SettingType::name}, {"docker.container"}};
    for (const Family& family : families) {
        declarations = declarations + family.service_attributes;
    }
    return declarations;
}

// The text of <run>, <start> and <stop>, by element name.
std::map<std::string, std::string> read_scripts(const Config& config, const Element& service,
                                                const Settings& attributes) {
    service.allow_children({"run", "start", "stop"});
    Variables variables;
    for (const std::string name : {"name", "dir", "port"}) {
        if (attributes.given(name)) {
            variables["service." + name] =
                name == "dir" ? attributes.path(name).string() : attributes.text(name);
        }
    }
    std::map<std::string, std::string> scripts;
    for (const Element& child : service.children) {
        child.allow_children({});
        config.attributes(child, {});
        const std::string script = config.expand(trim(child.text), child.origin, variables);
        if (script.empty() || !scripts.emplace(child.name, script).second) {
            child.origin.reject(fmt::format("a <service> takes one <{}>, with a command in it", child.name));
        }
    }
    return scripts;
}

std::unique_ptr<Runner> make_outside_runner(const Settings& attributes, ServiceScripts scripts) {
    if (attributes.given("pod.container")) {
        return make_pod_runner(attributes, scripts);
    }
    if (attributes.given("docker.container")) {
        return make_docker_runner(attributes, scripts);
    }
    return (attributes.given("unit") ? make_unit_runner : make_external_runner)(attributes,
                                                                                std::move(scripts));
}

std::optional<int> parse_port(std::string_view text) {
    const auto port = parse_number<std::uint16_t>(text);
    return port && *port > 0 ? std::optional<int>(*port) : std::nullopt;
}

}  // namespace

Declarations agent_keys(const Families& families) {
    using enum SettingType;
    Declarations declarations{
        {.name = "listen", .fallback = fmt::format("127.0.0.1:{}", default_agent_port)},
        {.name = "listen.insecure", .type = boolean, .fallback = "false"},
        {.name = "token.file", .type = secret_path},
        {.name = "tls.cert", .type = path},
        {.name = "tls.key", .type = secret_path},
        {.name = "tls.ca", .type = path},
        {.name = "state.dir", .type = path, .required = true},
        {.name = "node.name", .type = name},
        {.name = "cluster.name"},
        {.name = "safety.allow", .type = list, .choices = names_of(fault_types())},
        {.name = "lease.max", .type = duration, .fallback = "1h", .min = 1000, .max = 7 * 86'400'000.0},
        {.name = "audit.limit", .type = bytes, .fallback = "8m", .min = 4096},
        {.name = "protect.ports", .type = list, .fallback = "22,4505,4506"},
        {.name = "protect.peers", .type = list},
    };
    for (const Family& family : families) {
        declarations = declarations + family.settings;
    }
    return declarations;
}

ListenAddress read_listen_address(const Settings& settings) {
    const std::string text = settings.text("listen");
    const std::size_t colon = text.rfind(':');
    const auto port = parse_port(text.substr(colon + 1));
    if (colon == std::string::npos || colon == 0 || !port) {
        settings.reject("listen",
                        fmt::format("'{}' is not ADDRESS:PORT, such as 127.0.0.1:9982 or [::]:9982", text));
    }
    const std::string host = text.substr(0, colon);
    return {host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host, *port};
}

Lifelines read_lifelines(const Settings& settings) {
    Lifelines lifelines{{read_listen_address(settings).port}, settings.list("protect.peers")};
    for (const std::string& text : settings.list("protect.ports")) {
        const auto port = parse_port(text);
        if (!port) {
            settings.reject("protect.ports", fmt::format("'{}' is not a port", text));
        }
        if (!contains(lifelines.ports, *port)) {
            lifelines.ports.push_back(*port);
        }
    }
    for (const std::string& peer : lifelines.peers) {
        in6_addr address{};
        if (inet_pton(contains(peer, ':') ? AF_INET6 : AF_INET, peer.c_str(), &address) != 1) {
            settings.reject("protect.peers", fmt::format("'{}' is not an IPv4 or IPv6 address", peer));
        }
    }
    return lifelines;
}

std::unique_ptr<HostService> read_service(const Host& host, const Element& element) {
    Settings attributes = host.config().attributes(element, service_attributes(host.families()));
    auto scripts = read_scripts(host.config(), element, attributes);
    const bool managed = scripts.contains("run");
    const auto lookups =
        std::ranges::count_if(Strings{"pidfile", "unit", "pid.command", "pod.container", "docker.container"},
                              [&](const auto& name) { return attributes.given(name); });
    if (lookups != (managed ? 0 : 1)) {
        element.origin.reject("a <service> needs exactly one of pidfile, unit, pid.command and <run>");
    }
    if (managed && scripts.contains("start")) {
        element.origin.reject("a <service> with <run> takes no <start>");
    }
    const std::string own_files = host.state_dir() / "services" / attributes.text("name");
    ServiceScripts commands{
        .start = {.script = scripts[managed ? "run" : "start"],
                  .directory = attributes.given("dir") ? attributes.path("dir") : element.origin.directory(),
                  .unprivileged = attributes.flag("unprivileged"),
                  .log = attributes.given("log") ? attributes.path("log") : fs::path(own_files + ".log"),
                  .log_limit = attributes.bytes("log.limit"),
                  .state_file = own_files + ".json"},
        .stop = scripts["stop"]};
    auto runner = managed ? make_managed_runner(attributes, std::move(commands))
                          : make_outside_runner(attributes, std::move(commands));
    return std::make_unique<HostService>(host, std::move(attributes), std::move(runner));
}

}  // namespace failover
