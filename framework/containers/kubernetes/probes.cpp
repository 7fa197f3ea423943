#include <fmt/core.h>

#include <failover/containers/kubernetes/probes.hpp>
#include <failover/core/topology.hpp>
#include <machine-failover/protocol/container.hpp>

namespace failover {
namespace {

// A probe may give its port by the name that its container declares.
int probed_port(const Json& container, const Json& handler) {
    const Json& port = part_of(handler, "/port");
    for (const Json& declared : part_of(container, "/ports")) {
        if (port.is_string() && part_of(declared, "/name") == port) {
            return declared.value("containerPort", 0);
        }
    }
    return port.is_number_integer() ? port.get<int>() : 0;
}

// kubelet's request begins with its line, the Host and the User-Agent. Returns 0 if that cannot be read.
int user_agent_offset(const Pod& pod, const Json& http, int port) {
    std::string host = Endpoint{.host = pod.address, .port = port}.authority();
    for (const Json& header : part_of(http, "/httpHeaders")) {
        if (lower(text_of(header, "/name")) == "user-agent") {
            return 0;
        }
        host = lower(text_of(header, "/name")) == "host" ? text_of(header, "/value") : host;
    }
    const std::string path = text_of(http, "/path");
    const auto offset = std::ssize(fmt::format(
        "GET {}{} HTTP/1.1\r\nHost: {}\r\nUser-Agent: ", path.starts_with('/') ? "" : "/", path, host));
    const bool readable = text_of(http, "/scheme") != "HTTPS" && text_of(http, "/host").empty() &&
                          offset <= SparedProbe::furthest_user_agent;
    return readable ? static_cast<int>(offset) : 0;
}

// Its port is 0 if it does not use the network.
SparedProbe narrowest_match(const Pod& pod, const Json& container, const Json& probe) {
    if (probe.contains("tcpSocket")) {
        return {probed_port(container, probe.at("tcpSocket"))};
    }
    const int port = probed_port(container, part_of(probe, probe.contains("grpc") ? "/grpc" : "/httpGet"));
    const int offset = probe.contains("httpGet") ? user_agent_offset(pod, probe.at("httpGet"), port) : 0;
    return {port, offset == 0, offset};
}

}  // namespace

ProbeProtection protect_probes(const Pod& pod, const std::vector<PodService>& services,
                               bool clients_on_node) {
    ProbeProtection protection;
    for (const char* const list : {"/spec/initContainers", "/spec/containers"}) {
        for (const Json& container : part_of(pod.object, list)) {
            for (const std::string kind : {"startupProbe", "livenessProbe", "readinessProbe"}) {
                const SparedProbe probe = narrowest_match(pod, container, part_of(container, '/' + kind));
                if (probe.port == 0 || contains(protection.spared, probe.text())) {
                    continue;
                }
                if (probe.whole_port && clients_on_node &&
                    std::ranges::count(services, probe.port, &PodService::port) > 0) {
                    protection.exposed.push_back(
                        fmt::format("the {} of {}", kind, text_of(container, "/name")));
                } else {
                    protection.spared.push_back(probe.text());
                }
            }
        }
    }
    return protection;
}

}  // namespace failover
