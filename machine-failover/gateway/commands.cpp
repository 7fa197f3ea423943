#include <csignal>
#include <iostream>

#include <fmt/core.h>
#include <netinet/in.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/log.hpp>
#include <failover/base/random.hpp>
#include <machine-failover/gateway/commands.hpp>
#include <machine-failover/gateway/gateway.hpp>
#include <machine-failover/gateway/relay.hpp>
#include <machine-failover/gateway/resident.hpp>
#include <machine-failover/protocol/gateway.hpp>
#include <machine-failover/server/server.hpp>

namespace failover {
namespace {

// Binds `socket` to a free port on loopback. While it stays bound, the kernel gives that port to nobody who
// asks for any, and a listener that names it can still have it.
int reserve_port(const Descriptor& socket) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t length = sizeof address;
    const int on = 1;
    check_errno(setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), "setsockopt");
    check_errno(bind(socket.get(), generic, length), "cannot bind to loopback");
    check_errno(getsockname(socket.get(), generic, &length), "getsockname");
    return ntohs(address.sin_port);
}

// A campaign's own gateway. It reads its <configuration> as one line of JSON, prints its URL and token as
// another, and serves until standard input ends, which is when the campaign has healed or died.
int campaign_gateway_main(const Families& families, const Strings& /*arguments*/) {
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_IGN);
    std::string line;
    std::getline(std::cin, line);
    Element file = parse_json(line, "the gateway's configuration");

    const TempDir home;
    // So that all of its files are in one folder.
    setenv("TMPDIR", home.path().c_str(), 1);
    const Descriptor reservation(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const std::string token = random_token();
    file.children.insert(file.children.end(),
                         {property_element("listen", fmt::format("127.0.0.1:{}", reserve_port(reservation))),
                          property_element("token.file", "token"), property_element("state.dir", "state")});
    write_file(home / "token", token, 0600);
    write_file(home / "gateway.xml", to_xml(file), 0600);

    std::stop_source orphaned;
    const Host host(home / "gateway.xml", families);
    const Gateway gateway(host, orphaned.get_token());
    AgentServer server(host, std::bind_front(&Gateway::handle, &gateway));
    write_all(STDOUT_FILENO, to_text({{"url", server.url()}, {"token", token}}) + '\n');
    const std::jthread lifeline([&] {
        std::cin.ignore(std::numeric_limits<std::streamsize>::max());
        orphaned.request_stop();
    });
    server.run(orphaned.get_token());
    return 0;
}

}  // namespace

Family gateway_family() {
    return {.settings = gateway_keys(),
            .commands = {{"relay", relay_main},
                         {"gateway", campaign_gateway_main},
                         {"resident", resident_main},
                         {"connect", connect_main},
                         {"stream", stream_main}}};
}

void serve_gateway(const Host& host, const std::stop_token& stop) {
    const Gateway gateway(host, stop);
    AgentServer server(host, std::bind_front(&Gateway::handle, &gateway));
    log::info("machine-failover {} listens on {} as a gateway", FAILOVER_VERSION, server.url());
    server.run(stop);
}

bool heal_through_gateway(const Host& host) {
    const AgentReply reply = Gateway(host, {}).handle({"DELETE", "/v1/faults", "", "heal command"});
    for (const Json& fault : reply.body.at("faults")) {
        std::cout << printable(fmt::format("{} {} {} on {}: {}\n",
                                           fault.value("proven", false) ? "healed" : "NOT HEALED",
                                           fault.value("type", ""), fault.value("id", ""),
                                           fault.value("node", ""), to_text(fault.at("evidence"))));
    }
    if (reply.status != 200) {
        log::error("{}", reply.body.value("error", ""));
    } else if (reply.body.at("faults").empty()) {
        std::cout << "no fault is in force\n";
    }
    return reply.status == 200;
}

}  // namespace failover
