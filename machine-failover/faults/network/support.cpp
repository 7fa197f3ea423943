#include <fmt/core.h>
#include <netinet/in.h>
// The kernel's headers must follow glibc's.
#include <linux/inet_diag.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nf_tables_compat.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/sock_diag.h>

#include <machine-failover/faults/network/loopback.hpp>
#include <machine-failover/faults/network/netlink.hpp>
#include <machine-failover/faults/network/support.hpp>
#include <machine-failover/faults/network/table.hpp>

namespace failover::network {
namespace {

// Sends the request that `compose` adds. A kernel that has `feature` answers it with `expected`.
std::string ask_kernel(int protocol, std::string_view feature, int expected,
                       const std::function<void(Netlink&)>& compose) {
    int answer = 0;
    try {
        Netlink netlink(protocol);
        compose(netlink);
        answer = netlink.request();
    } catch (const std::system_error& error) {
        return fmt::format("{} cannot be used: {}", feature, error.what());
    }
    if (answer == EPERM) {
        return "the agent lacks CAP_NET_ADMIN in its network namespace";
    }
    return answer == expected ? "" : fmt::format("the kernel lacks {}", feature);
}

std::string raw_socket_obstacle() {
    try {
        open_raw_socket(AF_INET, IPPROTO_RAW);
        return {};
    } catch (const std::system_error& error) {
        return fmt::format("the agent needs CAP_NET_RAW to prove a network fault: {}", error.what());
    }
}

void ask_for_generation(Netlink& netlink) {
    netlink.add_netfilter(NFNL_SUBSYS_NFTABLES, NFT_MSG_GETGEN, 0, AF_UNSPEC);
}

void ask_for_queue_target(Netlink& netlink) {
    nlmsghdr* const request = netlink.add_netfilter(NFNL_SUBSYS_NFT_COMPAT, NFNL_MSG_COMPAT_GET, 0, AF_INET);
    mnl_attr_put_strz(request, NFTA_COMPAT_NAME, "NFQUEUE");
    mnl_attr_put_u32(request, NFTA_COMPAT_REV, htonl(queue_target_revision));
    mnl_attr_put_u32(request, NFTA_COMPAT_TYPE, htonl(1));  // a target, not a match
}

// No socket has these addresses and ports, all zero.
void ask_to_destroy_nothing(Netlink& netlink) {
    *static_cast<inet_diag_req_v2*>(
        mnl_nlmsg_put_extra_header(netlink.add(SOCK_DESTROY, 0), sizeof(inet_diag_req_v2))) = {
        .sdiag_family = AF_INET, .sdiag_protocol = IPPROTO_TCP};
}

}  // namespace

std::string table_obstacle() {
    const std::string obstacle =
        ask_kernel(NETLINK_NETFILTER, "nftables (CONFIG_NF_TABLES)", 0, ask_for_generation);
    return obstacle.empty() ? raw_socket_obstacle() : obstacle;
}

std::string queue_obstacle() {
    const std::string obstacle = table_obstacle();
    return !obstacle.empty()
               ? obstacle
               : ask_kernel(NETLINK_NETFILTER,
                            "the NFQUEUE target (CONFIG_NFT_COMPAT, CONFIG_NETFILTER_XT_TARGET_NFQUEUE)", 0,
                            ask_for_queue_target);
}

std::string reset_obstacle() {
    return ask_kernel(NETLINK_SOCK_DIAG, "socket destruction (CONFIG_INET_DIAG_DESTROY)", ENOENT,
                      ask_to_destroy_nothing);
}

}  // namespace failover::network
