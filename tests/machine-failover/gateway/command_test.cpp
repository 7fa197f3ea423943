#include <machine-failover/gateway/ssh_connection.hpp>

#include "ssh_fixture.hpp"

namespace failover {
namespace {

CommandResult run_by_ssh(Fleet& fleet, const std::string& command, Duration timeout) {
    SshConnection connection(
        {{"admin", fleet[0].address, Fleet::ssh_port}, fleet.dir() / "key", fleet.dir() / "known_hosts"}, {});
    EXPECT_TRUE(connection.open_channel(30s));
    return connection.run(command, "", timeout, {});
}

TEST_F(SshGateway, ACommandThatASignalEndsHasNotSucceeded) {
    fleet.start_sshd();
    EXPECT_EQ(run_by_ssh(fleet, "exit 3", 60s).status, 3);
    EXPECT_EQ(run_by_ssh(fleet, "kill -KILL $$", 60s).describe(), "exited with status 255: ended by SIGKILL");
}

// Each step is shorter than the time-out, and the command would end by itself after them.
TEST_F(SshGateway, ACommandsTimeOutCoversAllOfItsSteps) {
    fleet.start_sshd();
    EXPECT_THROW(run_by_ssh(fleet, "sleep 4; echo; exec >&- 2>&-; sleep 5", 6s), std::runtime_error);
}

}  // namespace
}  // namespace failover
