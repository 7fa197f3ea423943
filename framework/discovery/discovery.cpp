#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/parallel.hpp>
#include <failover/discovery/discovery.hpp>
#include <failover/discovery/recognition.hpp>
#include <failover/hosts/cluster_element.hpp>
#include <failover/hosts/port_probe.hpp>
#include <machine-failover/protocol/address.hpp>

namespace failover {
namespace {

constexpr std::size_t most_hosts = 200;

struct SeenHost {
    std::string given;  // as the user wrote it
    SshAddress login;
    std::string name;
    std::unique_ptr<HostView> view;
    std::vector<FoundService> services;
    std::string trouble;
};

std::vector<SeenHost> name_hosts(const Strings& hosts) {
    if (hosts.empty() || hosts.size() > most_hosts) {
        throw InputError(fmt::format("--hosts takes from 1 to {} hosts", most_hosts));
    }
    std::vector<SeenHost> seen;
    Strings taken;
    for (const std::string& host : hosts) {
        const auto login = parse_ssh_address(host);
        if (!login || std::ranges::count(hosts, host) > 1) {
            throw InputError(
                fmt::format("--hosts: '{}' {}", printable(host),
                            login ? "is there twice" : "is not host, user@host or user@host:port"));
        }
        std::string name =
            network::Address::parse(login->host) ? "" : login->host.substr(0, login->host.find('.'));
        for (std::size_t number = seen.size() + 1; !is_node_name(name) || contains(taken, name); ++number) {
            name = fmt::format("n{}", number);
        }
        taken.push_back(name);
        seen.push_back({host, *login, name});
    }
    return seen;
}

bool is_outward(const std::string& text) {
    const auto address = network::Address::parse(text);
    return address && address->is_unicast() && !address->is_loopback() && !address->is_link_local();
}

// The host's addresses on which it has a connection with another of the hosts, as both ends say.
Strings peer_addresses_of(const SeenHost& host, const std::vector<SeenHost>& all) {
    std::set<std::string> found;
    for (const auto& link : host.view->links()) {
        const auto has_other_end = [&](const SeenHost& other) {
            return &other != &host && other.view->links().contains({link.second, link.first});
        };
        if (is_outward(link.first) && link.first != link.second && std::ranges::any_of(all, has_other_end)) {
            found.insert(link.first);
        }
    }
    return {found.begin(), found.end()};
}

Discovery::Part describe_node(const SeenHost& host, const std::vector<SeenHost>& all) {
    Strings peers = peer_addresses_of(host, all);
    const FoundService& service = host.services.front();
    Strings candidates = service.addresses;
    if (candidates.empty()) {
        candidates = peers;
        candidates.insert(candidates.begin(), host.view->login_address());
    }
    // On the controller, a loopback address is another machine, unless the login itself went there.
    std::erase_if(candidates, [&](const std::string& address) {
        return !is_outward(address) && address != host.view->login_address();
    });
    const auto reached = std::ranges::find_if(
        candidates, [&](const std::string& address) { return accepts_connections(address, service.port); });
    const std::string address = reached != candidates.end() ? *reached
                                : candidates.empty()        ? host.view->login_address()
                                                            : candidates.front();

    Discovery::Part node{
        {"node", {{"name", host.name}, {"address", address}, {"ssh", escape_expansion(host.given)}}}};
    std::erase(peers, address);
    if (!peers.empty()) {
        node.element.attributes["peer.addresses"] = join(peers, ",");
    }
    if (reached == candidates.end()) {
        node.guesses.push_back(fmt::format(
            "{}: this machine cannot reach port {} there{}, and the campaign's clients must; correct "
            "address=, or run it from a machine that can",
            host.name, service.port, candidates.empty() ? ", which is open only on loopback" : ""));
    }
    if (!host.view->is_root() && !host.view->has_sudo()) {
        node.guesses.push_back(host.name +
                               ": the login has no sudo without a password, so most faults will not work");
    }
    return node;
}

// One element for each set of hosts that keep the service alike.
void describe_service(const Settings& signature, const std::vector<SeenHost>& hosts, Discovery& discovery) {
    const std::string name = signature.text("name");
    std::vector<Discovery::Part> parts;
    Strings texts;
    int port = 0;
    for (const SeenHost& host : hosts) {
        const auto found = std::ranges::find(
            host.services, name, [](const FoundService& one) { return one.element.attributes.at("name"); });
        if (found == host.services.end()) {
            continue;
        }
        if (port != 0 && port != found->port) {
            throw InputError(fmt::format(
                "{} has port {} on {} and {} on another host; a service has one port on all of its nodes",
                name, found->port, host.given, port));
        }
        port = found->port;
        const std::size_t index = std::ranges::find(texts, to_xml(found->element)) - texts.begin();
        if (index == texts.size()) {
            texts.push_back(to_xml(found->element));
            parts.push_back({found->element});
        }
        auto& attributes = parts[index].element.attributes;
        attributes["port"] = std::to_string(port);
        attributes["nodes"] += (attributes["nodes"].empty() ? "" : ",") + host.name;
        for (const std::string& guess : found->guesses) {
            parts[index].guesses.push_back(fmt::format("{} on {}: {}", name, host.name, guess));
        }
    }
    if (parts.empty() && !signature.flag("optional")) {
        throw InputError(fmt::format("{} runs on none of these hosts", name));
    }
    discovery.parts.insert(discovery.parts.end(), parts.begin(), parts.end());
}

void look_at(SeenHost& host, const std::vector<Settings>& signatures, const Settings& settings) {
    try {
        host.view = std::make_unique<HostView>(settings, host.login);
        for (const Settings& signature : signatures) {
            if (auto found = recognise(signature, *host.view)) {
                host.services.push_back(std::move(*found));
            }
        }
    } catch (const InputError&) {
        throw;
    } catch (const std::runtime_error& error) {
        host.trouble = fmt::format("cannot look at {}: {}", host.given, error.what());
    }
}

// A member that was left out would never be checked, so each host must run something.
void require_services(const std::vector<SeenHost>& hosts, const std::string& service) {
    Strings troubles;
    for (const SeenHost& host : hosts) {
        if (!host.trouble.empty()) {
            troubles.push_back(host.trouble);
        }
    }
    if (!troubles.empty()) {
        throw std::runtime_error(join(troubles, "\n"));
    }
    for (const SeenHost& host : hosts) {
        if (host.services.empty()) {
            const bool sees_all = host.view->is_root() || host.view->has_sudo();
            throw InputError(fmt::format(
                "no {} listens on {}; {}", service, host.given,
                sees_all
                    ? "start it, or leave that host out. A server in a container's own network is not seen"
                    : "without sudo that needs no password, the login sees only its own processes"));
        }
    }
}

}  // namespace

Discovery discover(const Strings& hosts, const Config& signatures, const Settings& settings) {
    std::vector<Settings> services;
    for (const Element& element : signatures.elements()) {
        services.push_back(signatures.attributes(element, signature_attributes()));
    }
    std::vector<SeenHost> seen = name_hosts(hosts);
    map_in_parallel(seen, [&](SeenHost& host) { look_at(host, services, settings); });
    require_services(seen, services.at(0).text("name"));

    Discovery discovery{
        map_in_parallel(seen, [&](const SeenHost& host) { return describe_node(host, seen); })};
    for (const SeenHost& host : seen) {
        const auto& own = discovery.parts[&host - seen.data()].element.attributes.at("address");
        if (std::ranges::count(discovery.parts, own, [](const Discovery::Part& node) {
                return node.element.attributes.at("address");
            }) > 1) {
            throw InputError(fmt::format("{} and another of the hosts are both at {}; name each host once",
                                         host.given, own));
        }
        discovery.needs_sudo = discovery.needs_sudo || host.view->has_sudo();
    }
    for (const Settings& service : services) {
        describe_service(service, seen, discovery);
    }
    return discovery;
}

}  // namespace failover
