#include <array>
#include <bit>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <netinet/in.h>

#include <machine-failover/faults/network/kubelet.hpp>

namespace failover::network {
namespace {

// With most network plugins, the node talks to a pod from the address of the pod's gateway.
std::vector<Address> ipv4_gateways() {
    std::vector<Address> gateways;
    std::ifstream routes("/proc/thread-self/net/route");
    for (std::string line; std::getline(routes, line);) {
        std::string skipped;
        std::uint32_t gateway = 0;
        if (std::istringstream(line) >> skipped >> skipped >> std::hex >> gateway && gateway != 0) {
            gateways.emplace_back(std::bit_cast<std::array<std::uint8_t, 4>>(gateway));
        }
    }
    return gateways;
}

std::string probe_match(const Address& source, int port, bool inbound) {
    return fmt::format("{} {} {} tcp {} {}", source.family() == AF_INET ? "ip" : "ip6",
                       inbound ? "saddr" : "daddr", source.text(), inbound ? "dport" : "sport", port);
}

}  // namespace

Declarations KubeletProbes::settings() {
    return {{"protect.probes", SettingType::list}, {"protect.probes.from", SettingType::list}};
}

KubeletProbes KubeletProbes::from(const Settings& settings) {
    KubeletProbes kubelet;
    for (const std::string& text : settings.list("protect.probes")) {
        kubelet.probes.push_back(SparedProbe::parse(text));
    }
    if (!kubelet.probes.empty()) {
        kubelet.sources = ipv4_gateways();
    }
    for (const std::string& text : settings.list("protect.probes.from")) {
        const auto address = Address::parse(text);
        if (!address) {
            settings.reject("protect.probes.from", fmt::format("'{}' is not an IP address", text));
        }
        if (!contains(kubelet.sources, *address)) {
            kubelet.sources.push_back(*address);
        }
    }
    return kubelet;
}

std::string KubeletProbes::noting_script(const std::string& table) const {
    constexpr std::string_view user_agent = "kube-probe/";
    Strings rules;
    for (const SparedProbe& probe : probes) {
        for (const Address& source : probe.user_agent_at > 0 ? sources : std::vector<Address>()) {
            // A TCP header has 8 words with timestamps, and 5 without.
            for (const int words : {5, 8}) {
                rules.push_back(fmt::format("{} tcp doff {} @th,{},{} 0x{:02x} add @probes {{ tcp sport }}",
                                            probe_match(source, probe.port, true), words,
                                            (4 * words + probe.user_agent_at) * 8, user_agent.size() * 8,
                                            fmt::join(user_agent, "")));
            }
        }
    }
    if (rules.empty()) {
        return {};
    }
    return fmt::format(
        "table inet {} {{\nset probes {{ type inet_service; flags dynamic, timeout; timeout 30s; size 4096; "
        "}}\n"
        "chain note_probes {{ type filter hook input priority -170;\n{}\n}}\n}}\n",
        table, join(rules, "\n"));
}

Strings KubeletProbes::spare_rules() const {
    Strings rules;
    for (const SparedProbe& probe : probes) {
        for (const Address& source : sources) {
            for (const bool inbound : {true, false}) {
                const std::string match = probe_match(source, probe.port, inbound);
                // Until it sends something, any connection may be a probe. These packets carry no request.
                rules.push_back(match + (probe.whole_port ? "" : " tcp flags & psh == 0 meta length <= 100") +
                                " accept");
                if (probe.user_agent_at > 0) {
                    rules.push_back(
                        fmt::format("{} tcp {} @probes accept", match, inbound ? "sport" : "dport"));
                }
            }
        }
    }
    return rules;
}

}  // namespace failover::network
