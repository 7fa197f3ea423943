// Calls that a library's own time-out does not end.
#include <dlfcn.h>
#include <netdb.h>

#include <machine-failover/client/client.hpp>

#include "fixture.hpp"

namespace {

std::atomic<int> finished_lookups = 0;

}  // namespace

// Stands in for a name server that is silent about one name, for far longer than any call may take.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int getaddrinfo(const char* host, const char* port, const addrinfo* hints, addrinfo** found) {
    if (host != nullptr && host == std::string_view("silent.invalid")) {
        std::this_thread::sleep_for(std::chrono::seconds(20));
        ++finished_lookups;
        return EAI_AGAIN;
    }
    return reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"))(host, port, hints,
                                                                                     found);
}

namespace failover {
namespace {

TEST_F(Clients, DoNotWaitForASilentNameServer) {
    const Context& context = context_for("silent.invalid:1", {"client.timeout=100ms"});
    EXPECT_EQ(make_etcd_client(context, "n1")->write("key", "value").outcome, Outcome::fail);
    EXPECT_EQ(make_redis_client(context, "n1")->write("key", "value").outcome, Outcome::fail);
    EXPECT_EQ(make_chronos_client(context, "n1")->next().outcome, Outcome::fail);
    EXPECT_THROW(AgentClient({"http://silent.invalid:1"}).status({100ms}), AgentUnreachable);
    EXPECT_EQ(finished_lookups, 0);
}

// The number 7, in Thrift's old form, as the reply to a connection's first call.
const std::string first_timestamp("\0\0\0\x0cgetTimestamp\x02\0\0\0\x01\x0a\0\0\0\0\0\0\0\0\0\x07\0", 33);

TEST_F(Clients, ATimestampThatDripsInIsReadOnlyUntilTheDeadline) {
    load::TcpServer server([](load::TcpServer::Peer& peer) {
        peer.read();
        for (const char byte : first_timestamp) {
            if (!sleep_for(30ms) || !peer.write({&byte, 1})) {
                return;
            }
        }
    });
    EXPECT_EQ(make_chronos_client(context_for(server.address()), "n1")->next().value, "7");
    const Reply late =
        make_chronos_client(context_for(server.address(), {"client.timeout=500ms"}), "n1")->next();
    EXPECT_EQ(late.error, "timed out");
}

}  // namespace
}  // namespace failover
