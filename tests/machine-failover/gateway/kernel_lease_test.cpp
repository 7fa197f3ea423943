// With no resident agent, a relayed network fault has only the watchdog and the kernel to end it.
#include "ssh_fixture.hpp"

namespace failover {
namespace {

TEST_F(SshGateway, TheKernelEndsARelayedCutWhoseWatchdogIsDead) {
    start_host();
    start_gateway();
    const auto lease_set = [&] { return host.shell("nft list ruleset | grep -c expires").output; };
    ASSERT_TRUE(n1.apply({"cut", "BlockPort", 60s, {{"port", "7000"}}}).proven);
    EXPECT_NE(trim(lease_set()), "0");
    n1.renew("cut", 3s);
    for (const ProcessId& watchdog : host.hidden_processes("watchdog")) {
        send_signal(watchdog, SIGKILL);
    }
    EXPECT_TRUE(wait_for([&] { return trim(lease_set()) == "0"; }, 20s));
    EXPECT_THAT(n1.heal("cut").evidence.value("lapsed", ""), HasSubstr("the kernel ended"));
    EXPECT_EQ(host.shell("nft list tables").output, "");
}

}  // namespace
}  // namespace failover
