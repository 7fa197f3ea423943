#include <csignal>
#include <thread>

#include <unistd.h>

#include <failover/base/interruption.hpp>
#include <machine-failover/agent/helper.hpp>
#include <machine-failover/host/detached.hpp>
#include <machine-failover/host/signals.hpp>

namespace failover {
namespace {

constexpr Duration helper_grace = 1s;

bool lease_holds(const Host& host, const std::string& id) {
    const auto entry = host.ledger().find(id);
    return entry && (entry->state == FaultState::applying ||
                     (entry->state == FaultState::active && entry->lease_left > 0ms));
}

}  // namespace

void end_helpers(const Host& host, const std::string& id) {
    for (const ProcessId& helper : host.ledger().helpers(id)) {
        send_signal(helper, SIGTERM);
        send_signal(helper, SIGCONT);
        if (!await_exit({helper}, helper_grace) && !kill_all(process_tree(helper))) {
            throw std::runtime_error("a helper process outlived SIGKILL");
        }
    }
}

int helper_main(const Families& families) {
    return run_detached([&](const Json& input, const ReportReady& ready) {
        const Interruption interruption;
        const Host host(input.at("config"), families);
        const std::string id = input.at("id");
        if (!host.ledger().add_helper(id, identify_process(getpid()).value())) {
            throw std::runtime_error("the fault ended before its helper began");
        }
        // It watches the lease itself, in case the agent and the watchdog have both died.
        std::stop_source stop;
        const std::stop_callback on_signal(interruption.token(), [&] { stop.request_stop(); });
        const std::jthread watcher([&](const std::stop_token& finished) {
            wait_for([&] { return !lease_holds(host, id); }, 24h * 365, finished, 200ms);
            stop.request_stop();
        });
        Injection injection(host, host.ledger().find(id).value());
        Helper helper{stop.get_token(), ready};
        host.fault(injection.entry().type).run_helper(injection, helper);
    });
}

}  // namespace failover
