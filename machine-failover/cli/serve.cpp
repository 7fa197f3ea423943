#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/interruption.hpp>
#include <failover/base/log.hpp>
#include <failover/base/random.hpp>
#include <machine-failover/agent/watchdog.hpp>
#include <machine-failover/gateway/commands.hpp>
#include <machine-failover/server/server.hpp>

#include "commands.hpp"

namespace failover {
namespace {

NamedLock become_the_agent(const Host& host) {
    try {
        return host.lock(serving_lock, 1s);
    } catch (const LockBusy&) {
        host.settings().reject("state.dir",
                               fmt::format("another agent is using {}", host.state_dir().string()));
    }
}

// The agent and the watchdog each cover for the other.
void guard_leases(const std::stop_token& stop, const std::shared_ptr<const Host>& host) {
    LeaseSweeper sweeper("lease");
    while (sleep_for(500ms, stop)) {
        try {
            sweeper.sweep(host, sweeper.due(*host));
            ensure_watchdog(*host);
        } catch (const std::exception& error) {
            log::error("cannot guard the leases: {}", error.what());
        }
    }
}

}  // namespace

int serve_command(const fs::path& config) {
    const Interruption interruption;
    const auto host = std::make_shared<const Host>(config, all_families());
    if (host->is_gateway()) {
        serve_gateway(*host, interruption.token());
        return 0;
    }
    // By this a controller can tell that the agent has restarted.
    const std::string instance = random_token();
    AgentServer server(*host, [&](const AgentRequest& request) {
        AgentReply reply = handle_request(*host, request);
        if (request.path == "/v1/status" && reply.status == 200) {
            reply.body["instance"] = instance;
        }
        return reply;
    });
    const NamedLock serving = become_the_agent(*host);
    for (const Family& family : host->families()) {
        if (family.prepare) {
            family.prepare(*host);
        }
    }
    ensure_watchdog(*host);
    const std::jthread guard(guard_leases, host);

    log::info("machine-failover {} listens on {}", FAILOVER_VERSION, server.url());
    server.run(interruption.token());
    return heal_and_report(*host, "shutdown");
}

}  // namespace failover
