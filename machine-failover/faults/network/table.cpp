#include <cmath>
#include <mutex>

#include <fmt/format.h>
#include <netinet/in.h>
// The kernel's headers must follow glibc's.
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nf_tables_compat.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/xt_NFQUEUE.h>
#include <nftables/libnftables.h>

#include <failover/base/error.hpp>
#include <machine-failover/faults/network/netlink.hpp>
#include <machine-failover/faults/network/packet.hpp>
#include <machine-failover/faults/network/table.hpp>

namespace failover::network {
namespace {

constexpr std::string_view table_prefix = "failover_";
constexpr std::size_t table_token_bytes = 8;

// Returns what the script prints.
std::string run_nftables(const std::string& script) {
    static std::mutex mutex;  // libnftables has global state
    const std::scoped_lock lock(mutex);
    const std::unique_ptr<nft_ctx, decltype(&nft_ctx_free)> context(nft_ctx_new(NFT_CTX_DEFAULT),
                                                                    nft_ctx_free);
    nft_ctx_buffer_error(context.get());
    nft_ctx_buffer_output(context.get());
    if (nft_run_cmd_from_buffer(context.get(), script.c_str()) != 0) {
        throw std::runtime_error(fmt::format("nftables: {}", trim(nft_ctx_get_error_buffer(context.get()))));
    }
    return nft_ctx_get_output_buffer(context.get());
}

bool is_table_name(const std::string& name) {
    return name.starts_with(table_prefix) && name.size() == table_prefix.size() + 2 * table_token_bytes &&
           name.find_first_not_of("0123456789abcdef", table_prefix.size()) == std::string::npos;
}

// One match for each family that occurs in `addresses`.
Strings address_matches(const std::vector<Address>& addresses, Direction direction) {
    std::map<std::string_view, Strings> by_family;
    for (const Address& address : addresses) {
        by_family[address.family() == AF_INET ? "ip" : "ip6"].push_back(address.text());
    }
    Strings matches;
    for (const auto& [family, members] : by_family) {
        matches.push_back(fmt::format("{} {} {{ {} }}", family,
                                      direction == Direction::in ? "saddr" : "daddr", join(members)));
    }
    return matches;
}

Strings port_matches(std::string_view protocols, const Ports& ports, PortEnd end) {
    Strings matches;
    for (const auto& [field, excluded_by] :
         {std::pair{"sport", PortEnd::destination}, {"dport", PortEnd::source}}) {
        if (!ports.empty() && end != excluded_by) {
            matches.push_back(
                fmt::format("meta l4proto {} th {} {{ {} }}", protocols, field, fmt::join(ports, ", ")));
        }
    }
    return matches;
}

Strings accepting(Strings matches) {
    for (std::string& match : matches) {
        match += " accept";
    }
    return matches;
}

// The protected ports, and what any link needs to keep its address, its neighbours and its path's MTU.
Strings lifeline_rules(const Traffic& traffic) {
    Strings matches = port_matches("tcp", traffic.protected_ports, PortEnd::either);
    matches.insert(matches.end(), {
                                      "icmp type destination-unreachable icmp code frag-needed",
                                      "icmpv6 type packet-too-big",
                                      "icmpv6 type 130-137",  // multicast listeners, routers and neighbours
                                      "icmpv6 type mld2-listener-report",
                                      "udp sport 67-68 udp dport 67-68",  // DHCP
                                      "udp sport 546-547 udp dport 546-547",
                                  });
    return accepting(matches);
}

// Counts the packets that can be the system's own work. ICMP is left out as a whole, since a late probe
// provokes it. So is what an idle host sends by itself, unless the fault names its ports.
Strings contact_rules(const Traffic& traffic) {
    Strings rules{
        fmt::format("meta l4proto {{ 1, 2, 58, {} }} return", probe_protocol)};  // ICMP, IGMP, ICMPv6
    if (traffic.ports.empty()) {
        const std::string housekeeping = "{ 123, 137, 138, 1900, 5353, 5355 }";  // NTP and name discovery
        rules.push_back(fmt::format("udp sport {} return", housekeeping));
        rules.push_back(fmt::format("udp dport {} return", housekeeping));
    }
    rules.emplace_back("counter name contact");
    return rules;
}

Strings hook_rules(const Traffic& traffic, Direction direction, std::uint32_t probe_tag) {
    const std::string loopback =
        fmt::format("meta {}iftype loopback", direction == Direction::in ? 'i' : 'o');
    Strings exempt = address_matches(traffic.protected_peers, direction);
    exempt.push_back(fmt::format("{} meta l4proto {} @th,{},32 != {}", loopback, probe_protocol,
                                 offsetof(ProbeHeader, tag) * 8, probe_tag));
    if (!traffic.includes_loopback) {
        exempt.push_back(fmt::format("{} meta l4proto != {}", loopback, probe_protocol));
    }
    exempt.emplace_back("meta nfproto != @lease");
    Strings rules = accepting(exempt);
    const auto or_anything = [](const Strings& matches) { return matches.empty() ? Strings{""} : matches; };
    const std::string protocols = fmt::format("{{ tcp, udp, {} }}", probe_protocol);
    for (const std::string& peer : or_anything(address_matches(traffic.peers, direction))) {
        for (const std::string& port :
             or_anything(port_matches(protocols, traffic.ports, traffic.port_end))) {
            rules.push_back(fmt::format("{} {} goto chosen", peer, port));
        }
    }
    return rules;
}

std::string chain_script(const std::string& table, std::string_view chain, const Strings& lines) {
    return fmt::format("table inet {} {{ chain {} {{\n{}\n}}\n}}\n", table, chain, join(lines, "\n"));
}

std::string lease_script(const std::string& table, Duration lease) {
    const Duration left = std::max<Duration>(lease, 1s) + kernel_lease_margin;
    return fmt::format("add element inet {0} lease {{ ipv4 timeout {1}s{2}ms, ipv6 timeout {1}s{2}ms }}\n",
                       table, left / 1s, (left % 1s).count());
}

// Sends the request, and gives `handler` the answer. Returns false if there is no such object.
bool look_up_object(Netlink& netlink, const Netlink::Handler& handler) {
    const int error = netlink.request(handler);
    throw_if_refused(error == ENOENT ? 0 : error, "read from nftables");
    return error == 0;
}

}  // namespace

Table Table::with_fresh_name() {
    return Table(std::string(table_prefix) + random_token(table_token_bytes));
}

std::vector<Table> Table::all() {
    std::vector<Table> tables;
    for (const std::string& line : split(run_nftables("list tables inet"), '\n')) {
        if (const std::string name = split(line, ' ').back(); is_table_name(name)) {
            tables.emplace_back(name);
        }
    }
    return tables;
}

Table::Table(std::string name) : name_(std::move(name)) {
    if (!is_table_name(name_)) {
        throw InputError(fmt::format("'{}' is not the name of a fault's table", name_));
    }
}

std::uint32_t Table::probe_tag(Direction direction) const {
    const auto digits =
        static_cast<std::uint32_t>(std::stoul(name_.substr(table_prefix.size(), 7), nullptr, 16));
    return digits << 2 | (direction == Direction::in ? 1 : 2);
}

std::string Table::action_rules(const TableAction& action) const {
    Strings rules;
    if (action.verdict == Verdict::reject) {
        // Refusals must get through, this node's and a peer's alike. A probe has nobody to be told.
        rules.insert(rules.end(), {"tcp flags & rst != 0 accept", "icmp type destination-unreachable accept",
                                   "icmpv6 type destination-unreachable accept",
                                   fmt::format("meta l4proto {} drop", probe_protocol)});
    }
    // Contact is counted before the draw, so that a small share of light traffic does not count as none.
    rules.emplace_back("jump count_contact");
    if (action.percent < 100) {
        rules.push_back(
            fmt::format("numgen random mod 1000000 >= {} accept", std::llround(action.percent * 10'000)));
    }
    rules.push_back(fmt::format("meta l4proto != {} counter name affected", probe_protocol));
    if (action.verdict == Verdict::reject) {
        rules.insert(rules.end(), {"meta l4proto tcp reject with tcp reset", "reject"});
    } else if (action.verdict == Verdict::drop) {
        rules.emplace_back("drop");
    }
    return chain_script(name_, "action", rules);
}

void Table::create(const Traffic& traffic, Hook stage, const TableAction& action, Duration lease) const {
    std::string script = fmt::format(
        "add table inet {0}\nadd counter inet {0} affected\nadd counter inet {0} contact\n", name_);
    script += fmt::format("add set inet {} lease {{ type nf_proto; flags timeout; }}\n", name_);
    script += lease_script(name_, lease);
    script += chain_script(name_, "count_contact", contact_rules(traffic));
    script += action_rules(action);
    script += traffic.kubelet.noting_script(name_);
    script += chain_script(
        name_, "chosen",
        {join(lifeline_rules(traffic), "\n"), join(traffic.kubelet.spare_rules(), "\n"), "goto action"});
    for (const Direction direction : traffic.directions) {
        const std::string hook = direction == Direction::in ? "input" : "output";
        script +=
            chain_script(name_, hook,
                         {fmt::format("type filter hook {} priority {};", hook, static_cast<int>(stage)),
                          join(hook_rules(traffic, direction, probe_tag(direction)), "\n")});
    }
    run_nftables(script);
}

void Table::extend_lease(Duration lease) const {
    // Older kernels do not change the time-out of an element that exists.
    run_nftables(fmt::format("flush set inet {} lease\n", name_) + lease_script(name_, lease));
}

void Table::add_action(const TableAction& action) const {
    run_nftables(action_rules(action));
}

void Table::clear_action() const {
    run_nftables(fmt::format("flush chain inet {} action", name_));
}

// nftables' own `queue` is often left out of a kernel, and its language cannot name an xtables target.
void Table::add_queue(std::uint16_t number) const {
    struct alignas(8) {
        xt_NFQ_info_v3 target;
        std::uint16_t padding;
    } const info{{.queuenum = number, .queues_total = 1, .flags = NFQ_FLAG_BYPASS}, 0};

    Netlink netlink(NETLINK_NETFILTER);
    netlink.add_netfilter(NFNL_SUBSYS_NONE, NFNL_MSG_BATCH_BEGIN, 0, AF_UNSPEC, NFNL_SUBSYS_NFTABLES);
    nlmsghdr* const rule = netlink.add_netfilter(NFNL_SUBSYS_NFTABLES, NFT_MSG_NEWRULE,
                                                 NLM_F_CREATE | NLM_F_APPEND, NFPROTO_INET);
    mnl_attr_put_strz(rule, NFTA_RULE_TABLE, name_.c_str());
    mnl_attr_put_strz(rule, NFTA_RULE_CHAIN, "action");
    nlattr* const expressions = mnl_attr_nest_start(rule, NFTA_RULE_EXPRESSIONS);
    nlattr* const expression = mnl_attr_nest_start(rule, NFTA_LIST_ELEM);
    mnl_attr_put_strz(rule, NFTA_EXPR_NAME, "target");
    nlattr* const data = mnl_attr_nest_start(rule, NFTA_EXPR_DATA);
    mnl_attr_put_strz(rule, NFTA_TARGET_NAME, "NFQUEUE");
    mnl_attr_put_u32(rule, NFTA_TARGET_REV, htobe32(queue_target_revision));
    mnl_attr_put(rule, NFTA_TARGET_INFO, sizeof info, &info);
    for (nlattr* const nest : {data, expression, expressions}) {
        mnl_attr_nest_end(rule, nest);
    }
    netlink.add_netfilter(NFNL_SUBSYS_NONE, NFNL_MSG_BATCH_END, 0, AF_UNSPEC, NFNL_SUBSYS_NFTABLES);
    throw_if_refused(netlink.request(), "add the NFQUEUE target");
}

void Table::remove() const {
    run_nftables(fmt::format("delete table inet {}", name_));
}

std::optional<std::uint64_t> Table::read_counter(const char* counter) const {
    Netlink netlink(NETLINK_NETFILTER);
    nlmsghdr* const request = netlink.add_netfilter(NFNL_SUBSYS_NFTABLES, NFT_MSG_GETOBJ, 0, NFPROTO_INET);
    mnl_attr_put_strz(request, NFTA_OBJ_TABLE, name_.c_str());
    mnl_attr_put_strz(request, NFTA_OBJ_NAME, counter);
    mnl_attr_put_u32(request, NFTA_OBJ_TYPE, htobe32(NFT_OBJECT_COUNTER));
    std::optional<std::uint64_t> packets;
    look_up_object(netlink, [&](const nlmsghdr& answer) {
        packets =
            read_big_endian(find_attribute(find_attribute(answer, NFTA_OBJ_DATA), NFTA_COUNTER_PACKETS));
    });
    return packets;
}

bool Table::has_rules() const {
    Netlink netlink(NETLINK_NETFILTER);
    nlmsghdr* const request = netlink.add_netfilter(NFNL_SUBSYS_NFTABLES, NFT_MSG_GETCHAIN, 0, NFPROTO_INET);
    mnl_attr_put_strz(request, NFTA_CHAIN_TABLE, name_.c_str());
    mnl_attr_put_strz(request, NFTA_CHAIN_NAME, "chosen");
    std::uint64_t uses = 0;  // its rules, and those that go to it
    look_up_object(netlink, [&](const nlmsghdr& answer) {
        uses = read_big_endian(find_attribute(answer, NFTA_CHAIN_USE));
    });
    return uses > 0;
}

bool Table::has_lease() const {
    Netlink netlink(NETLINK_NETFILTER);
    nlmsghdr* const request =
        netlink.add_netfilter(NFNL_SUBSYS_NFTABLES, NFT_MSG_GETSETELEM, 0, NFPROTO_INET);
    mnl_attr_put_strz(request, NFTA_SET_ELEM_LIST_TABLE, name_.c_str());
    mnl_attr_put_strz(request, NFTA_SET_ELEM_LIST_SET, "lease");
    nlattr* const elements = mnl_attr_nest_start(request, NFTA_SET_ELEM_LIST_ELEMENTS);
    nlattr* const element = mnl_attr_nest_start(request, NFTA_LIST_ELEM);
    nlattr* const key = mnl_attr_nest_start(request, NFTA_SET_ELEM_KEY);
    mnl_attr_put_u8(request, NFTA_DATA_VALUE, NFPROTO_IPV4);
    for (nlattr* const nest : {key, element, elements}) {
        mnl_attr_nest_end(request, nest);
    }
    return look_up_object(netlink, [](const nlmsghdr&) {});
}

}  // namespace failover::network
