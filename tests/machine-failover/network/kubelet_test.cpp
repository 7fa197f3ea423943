#include <fmt/core.h>
#include <sys/socket.h>

#include "fixture.hpp"

namespace failover::wire {
namespace {

TEST_F(Network, KubeletsProbeIsSparedAndAClientFromItsAddressIsNot) {
    const std::string opening = "GET /health HTTP/1.1\r\nHost: db\r\nUser-Agent: ";
    bed[1].start_agent(fmt::format(R"(<property name="protect.probes" value="8080/http/{}"/>
                                      <property name="protect.probes.from" value="{}"/>)",
                                   opening.size(), bystander.address));
    ASSERT_TRUE(bed[1].apply("down", "NetworkDown").proven);
    const Listener server(peer, 8080);

    const std::string probe = opening + "kube-probe/1.34\r\n\r\n";
    EXPECT_EQ(transfer(server.connect_from(bystander), probe), probe);

    const std::string request = opening + "curl/8.0 and more\r\n\r\n";
    const Listener::Connection other = server.connect_from(bystander);
    ASSERT_EQ(send(other.client.get(), request.data(), request.size(), 0), std::ssize(request));
    EXPECT_EQ(read_error(other.server, 500ms), ETIMEDOUT);
    EXPECT_NE(server.connect_error(self, 500ms), 0);
}

}  // namespace
}  // namespace failover::wire
