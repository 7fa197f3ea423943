#include <fmt/core.h>

#include <machine-failover/protocol/gateway.hpp>

namespace failover {
namespace {

// Letters, digits and `others`, with no leading '-' that a program could take for an option.
bool is_spelt_with(std::string_view text, std::string_view others) {
    return !text.empty() && !text.starts_with('-') && std::ranges::all_of(text, [&](unsigned char letter) {
        return std::isalnum(letter) != 0 || contains(others, static_cast<char>(letter));
    });
}

Strings salt_ports(const Settings& node) {
    if (!is_spelt_with(node.text("salt"), "._-@:")) {
        node.reject("salt", fmt::format("'{}' is not the id of one minion", node.text("salt")));
    }
    return {"4505", "4506"};
}

const std::array<RoadKind, 3> road_kinds{{
    {"ssh", [](const Settings& node) { return Strings{std::to_string(ssh_address(node).port)}; }},
    {"salt", salt_ports, true},
    {"command", [](const Settings& /*node*/) { return Strings(); }},
}};

}  // namespace

Declarations gateway_keys() {
    using enum SettingType;
    return {
        {"ssh.key", secret_path, "",
         "The private key for ssh= nodes. Without it, OpenSSH uses the user's own keys, and libssh2 asks "
         "ssh-agent."},
        {"ssh.known.hosts", path, "", "The hosts' public keys. By default, ~/.ssh/known_hosts."},
        {"ssh.sudo", boolean, "false", "Runs machine-failover on ssh= nodes through `sudo -n`."},
        {"ssh.config", path, "", "The file that OpenSSH reads in the place of ~/.ssh/config."},
        {"ssh.client",
         choice,
         "auto",
         "What logs in to ssh= nodes. `auto` is OpenSSH where it is installed.",
         {"auto", "openssh", "libssh2"}},
        {.name = "ssh.login.timeout",
         .type = duration,
         .fallback = "10s",
         .help = "How long an ssh= node may take to answer a login.",
         .min = 1000,
         .max = 600'000},
        {"remote.copy", boolean, "true",
         "Copies machine-failover to ssh= nodes that lack this version of it, unless remote.program is set."},
        {"remote.archive.dir", path, "",
         "A folder with the agent's portable archives, for hosts of another architecture than this "
         "machine's."},
        {"salt.program", text, "salt", "The salt command, which must be able to publish on this machine."},
        {"salt.config.dir", path, "",
         "The folder of the Salt master's configuration, if not Salt's default."},
        {"remote.program", text, "machine-failover",
         "The path of machine-failover on ssh=, salt= and command= nodes."},
        {"remote.state.dir", text, "",
         "Where ssh=, salt= and command= nodes keep their ledgers, and a copied agent. By default, "
         "/var/lib/machine-failover for "
         "root and ~/.local/state/machine-failover for others."},
    };
}

Declarations road_attributes() {
    Declarations attributes;
    for (const RoadKind& kind : road_kinds) {
        attributes.push_back({kind.name});
    }
    return attributes;
}

const RoadKind* road_of(const Settings& node) {
    const RoadKind* found = nullptr;
    for (const RoadKind& kind : road_kinds) {
        if (!node.given(kind.name)) {
            continue;
        }
        if (found != nullptr) {
            node.reject(kind.name,
                        fmt::format("a node takes either {} or {}, not both", found->name, kind.name));
        }
        found = &kind;
        kind.ports(node);
    }
    return found;
}

SshAddress ssh_address(const Settings& node) {
    const auto address = parse_ssh_address(node.text("ssh"));
    if (!address) {
        node.reject("ssh",
                    fmt::format("'{}' is not user@host, user@host:port, user@[IPv6]:port or a host alone",
                                node.text("ssh")));
    }
    return *address;
}

std::optional<SshAddress> parse_ssh_address(const std::string& text) {
    const std::size_t at = text.rfind('@');
    SshAddress address{at == std::string::npos ? "" : text.substr(0, at), text.substr(at + 1)};
    if (const std::size_t colon = address.host.rfind(':');
        colon != std::string::npos && !address.host.ends_with(']')) {
        address.port = parse_number<std::uint16_t>(address.host.substr(colon + 1)).value_or(0);
        address.has_port = true;
        address.host.erase(colon);
    }
    const bool bracketed = address.host.starts_with('[') && address.host.ends_with(']');
    if (bracketed) {
        address.host = address.host.substr(1, address.host.size() - 2);
    }
    const bool well_formed = address.port != 0 &&
                             (at == std::string::npos || is_spelt_with(address.user, "._-@\\$")) &&
                             is_spelt_with(address.host, bracketed ? ":.%" : "._-");
    return well_formed ? std::optional(address) : std::nullopt;
}

Declarations agent_service_attributes() {
    using enum SettingType;
    return {
        {.name = "name", .type = name, .required = true},
        {.name = "pidfile", .type = path},
        {.name = "unit"},
        {.name = "pid.command"},
        {.name = "dir", .type = path},
        {.name = "port", .type = integer, .min = 1, .max = 65535},
        {.name = "log", .type = path},
        {.name = "log.limit", .type = bytes, .fallback = "16m", .min = 65536},
        {.name = "boot", .type = boolean, .fallback = "true"},
        {.name = "supervised", .type = boolean, .fallback = "false"},
        {.name = "unprivileged", .type = boolean, .fallback = "false"},
        {.name = "start.timeout", .type = duration, .fallback = "20s", .min = 1, .max = 600'000},
    };
}

Declarations relayed_service_attributes() {
    return agent_service_attributes() +
           Declarations{{"keep", SettingType::list}, {"clock.file", SettingType::path}};
}

Element service_on_node(const Config& config, Element service, const Settings& node, std::size_t index) {
    Variables variables{{"node.name", node.text("name")},
                        {"node.address", node.text(node.given("address") ? "address" : "name")},
                        {"node.index", std::to_string(index)}};
    const Declarations declarations = relayed_service_attributes();
    service.attributes.erase("nodes");
    const Settings attributes = config.attributes(service, declarations, variables);
    if (std::ranges::count_if(Strings{"pidfile", "unit", "pid.command"},
                              [&](const std::string& name) { return attributes.given(name); }) != 1) {
        service.origin.reject(
            "a <service> on an ssh=, salt= or command= node needs exactly one of pidfile, unit and "
            "pid.command");
    }
    service.attributes.clear();
    for (const std::string& name : attributes.given_under("")) {
        const bool is_path = find_setting(declarations, name)->type == SettingType::path;
        const std::string value = is_path ? attributes.path(name).string() : attributes.text(name);
        service.attributes[name] = escape_expansion(value);
        variables["service." + name] = value;
    }
    service.allow_children({"start", "stop"});
    service.text.clear();
    for (Element& script : service.children) {
        script.allow_children({});
        config.attributes(script, {});
        script.text = escape_expansion(config.expand(trim(script.text), script.origin, variables));
    }
    return service;
}

Element property_element(const std::string& name, std::string_view value) {
    return {"property", {{"name", name}, {"value", escape_expansion(value)}}};
}

void to_json(Json& json, const Element& element) {
    json = {{"name", element.name},
            {"attributes", element.attributes},
            {"text", element.text},
            {"children", element.children}};
}

void from_json(const Json& json, Element& element) {
    element = {json.at("name"), json.at("attributes"), json.at("text"), json.at("children")};
}

}  // namespace failover
