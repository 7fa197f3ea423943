#include <fmt/core.h>

#include <machine-failover/protocol/catalog.hpp>
#include <machine-failover/protocol/network.hpp>

namespace failover {
namespace {

constexpr std::size_t most_ports = 64;

Setting network_choice(std::string name, Strings choices, std::string help) {
    std::string fallback = choices.front();
    return {std::move(name), SettingType::choice, std::move(fallback), std::move(help), std::move(choices)};
}

Setting network_duration(std::string name, std::string fallback, Duration min, Duration max,
                         std::string help) {
    return {.name = std::move(name),
            .type = SettingType::duration,
            .fallback = std::move(fallback),
            .help = std::move(help),
            .min = static_cast<double>(min.count()),
            .max = static_cast<double>(max.count())};
}

Setting packet_percent(std::string fallback, double max, std::string_view struck) {
    return {.name = "percent",
            .type = SettingType::number,
            .fallback = std::move(fallback),
            .help = fmt::format("The share of packets that are {}, chosen at random.", struck),
            .min = 0.1,
            .max = max};
}

Setting peers_parameter() {
    return {.name = "peers",
            .type = SettingType::list,
            .fallback = "all",
            .help = "The IPv4 and IPv6 addresses whose traffic is affected, or 'all'."};
}

Declarations peers_and_ports() {
    return {peers_parameter(),
            {.name = "ports",
             .type = SettingType::list,
             .help = "Affect only traffic with one of these TCP or UDP ports at either end."}};
}

ContactKind packet_contact(const Declarations& parameters) {
    if (find_setting(parameters, "port") != nullptr) {
        return {"packets", "check that `port` is one that clients or peers connect to, and check `peers`"};
    }
    if (find_setting(parameters, "ports") != nullptr) {
        return {"packets", "check that `ports` and `peers` name traffic that this node has"};
    }
    return {"packets", "check that the service on this node talks to clients or peers over the network"};
}

FaultType network_type(std::string name, std::string help, Declarations parameters) {
    ContactKind contact = packet_contact(parameters);
    return {.name = std::move(name),
            .help = std::move(help),
            .service = ServiceUse::optional,
            .parameters = std::move(parameters),
            .contact = std::move(contact)};
}

FaultType with_contact(ContactKind contact, FaultType type) {
    type.contact = std::move(contact);
    return type;
}

FaultTypes cutting_types() {
    const Setting mode = network_choice("mode", {"drop", "reject"}, "Whether packets vanish or are refused.");
    FaultType reset =
        network_type("ResetConnections", "Resets established TCP connections.", peers_and_ports());
    reset.fault_class = FaultClass::one_shot;
    reset.contact = {"connections", "check that `ports` and `peers` name TCP connections that stay open"};
    return {
        with_contact(
            {"packets",
             "check that the nodes talk to each other, and list any address that their agents cannot see in "
             "the node's `peer.addresses`"},
            network_type(
                "Partition", "Cuts a node off from its peers.",
                {peers_parameter(),
                 network_choice("direction", {"both", "in", "out"}, "Which packets are cut."), mode})),
        network_type("NetworkDown", "Cuts a node off from everything, clients included.", {}),
        network_type("BlockPort", "Blocks inbound TCP and UDP traffic to one port.",
                     {{.name = "port",
                       .type = SettingType::integer,
                       .help = "The port to block; by default the service's.",
                       .min = 1,
                       .max = 65535},
                      peers_parameter(),
                      mode}),
        network_type(
            "NetworkFlap", "Cuts and restores the network again and again.",
            Declarations{network_duration("down", "1s", 50ms, 1h, "How long each cut lasts."),
                         network_duration("up", "1s", 50ms, 1h, "How long the network works between cuts.")} +
                peers_and_ports()),
        with_contact(
            {"DNS packets",
             "check that the service looks names up while it runs, and not in /etc/hosts or a cache"},
            network_type("DnsFailure", "Makes DNS queries fail.",
                         {network_choice("mode", {"reject", "drop"},
                                         "Whether a query fails at once or is never answered."),
                          peers_parameter()})),
        reset,
    };
}

FaultTypes degrading_types() {
    const Declarations directed =
        Declarations{network_choice("direction", {"in", "out", "both"}, "Which packets are affected.")} +
        peers_and_ports();
    return {
        network_type(
            "NetworkDelay", "Delays packets.",
            Declarations{network_duration("delay", "100ms", 1ms, 10s, "How long each packet is held."),
                         network_duration("jitter", "0", 0ms, 10s,
                                          "Each packet is held up to this much longer or shorter.")} +
                directed),
        network_type("NetworkLoss", "Drops a share of the packets.",
                     Declarations{packet_percent("10", 100, "lost")} + directed),
        network_type("NetworkDuplicate", "Delivers a share of the inbound packets twice.",
                     Declarations{packet_percent("10", 100, "duplicated")} + peers_and_ports()),
        network_type("NetworkReorder", "Holds a share of the packets back, so that later ones overtake them.",
                     Declarations{packet_percent("25", 90, "held back"),
                                  network_duration("delay", "10ms", 1ms, 1s, "How long they are held.")} +
                         directed),
        network_type(
            "NetworkCorrupt", "Flips a bit in a share of the inbound packets.",
            Declarations{packet_percent("10", 100, "damaged"),
                         network_choice("checksum", {"broken", "valid"},
                                        "Whether the kernel notices the damage or the service gets it.")} +
                peers_and_ports()),
        network_type("NetworkBandwidth", "Limits the network's speed.",
                     Declarations{{.name = "rate",
                                   .fallback = "10mbit",
                                   .help = "Bits per second in each direction, from 32kbit to 1gbit."}} +
                         directed),
    };
}

// Whether the filters choose all of the traffic of a service on `port`.
bool covers_service(const Settings& params, int port) {
    return (!params.given("peers") || lower(params.text("peers")) == "all") &&
           (!params.given("ports") || contains(port_list(params), port));
}

// TCP doubles its wait after each loss, so from one packet in two the mean time to deliver has no bound.
bool loses_too_much(const Settings& params, int port) {
    return covers_service(params, port) && params.number("percent") >= 50;
}

void declare_outages(FaultTypes& types) {
    const auto type = [&](std::string_view name) -> FaultType& { return *find_named(types, name); };
    type("Partition").disables = covers_service;
    type("NetworkDown").disables = covers_service;
    type("NetworkLoss").disables = loses_too_much;
    type("NetworkCorrupt").disables = loses_too_much;
    type("BlockPort").disables = [](const Settings& params, int port) {
        return covers_service(params, port) && (!params.given("port") || params.integer("port") == port);
    };
    type("NetworkFlap").disables = [](const Settings& params, int port) {
        return covers_service(params, port) && params.duration("down") >= params.duration("up");
    };
    type("NetworkFlap").stall = [](const Settings& params, int port) {
        return covers_service(params, port) ? params.duration("down") : 0ms;
    };
    type("NetworkDelay").stall = [](const Settings& params, int port) {
        const int legs = params.text("direction") == "both" ? 2 : 1;
        return covers_service(params, port) ? legs * params.duration("delay") : 0ms;
    };
}

}  // namespace

FaultTypes network_fault_types() {
    FaultTypes types = cutting_types();
    std::ranges::move(degrading_types(), std::back_inserter(types));
    declare_outages(types);
    return types;
}

std::vector<std::uint16_t> port_list(const Settings& params) {
    if (!params.given("ports")) {
        return {};
    }
    const Strings items = params.list("ports");
    if (items.empty() || items.size() > most_ports) {
        params.reject("ports", fmt::format("must name from 1 to {} ports", most_ports));
    }
    std::vector<std::uint16_t> ports;
    for (const std::string& item : items) {
        const std::uint16_t port = parse_number<std::uint16_t>(item).value_or(0);
        if (port == 0) {
            params.reject("ports", fmt::format("'{}' is not a port from 1 to 65535", item));
        }
        ports.push_back(port);
    }
    return ports;
}

double bit_rate(const Settings& params) {
    const std::map<std::string, double> units{{"kbit", 1e3}, {"mbit", 1e6}, {"gbit", 1e9}};
    std::string text = lower(params.text("rate"));
    if (text.ends_with("/s")) {
        text.resize(text.size() - 2);
    }
    const auto quantity = parse_quantity(text);
    if (!quantity || !units.contains(quantity->unit)) {
        params.reject(
            "rate", fmt::format("'{}' is not a rate such as 512kbit, 10mbit or 1gbit", params.text("rate")));
    }
    const double rate = quantity->amount * units.at(quantity->unit);
    if (rate < 32e3 || rate > 1e9) {
        params.reject("rate", "must be from 32kbit to 1gbit");
    }
    return rate;
}

void check_network_parameters(const Settings& params) {
    port_list(params);
    if (params.given("rate")) {
        bit_rate(params);
    }
    if (params.given("jitter") && params.duration("jitter") > params.duration("delay")) {
        params.reject("jitter", fmt::format("must be at most the delay, {}", params.text("delay")));
    }
}

}  // namespace failover
