#include <sys/resource.h>

#include <machine-failover/faults/network/queue_fault.hpp>
#include <machine-failover/faults/network/support.hpp>

namespace failover::network {

std::string QueueFault::obstacle(const Host& /*host*/, const HostService* /*service*/) const {
    return queue_obstacle();
}

Traffic QueueFault::traffic(const Injection& injection) const {
    Traffic chosen = read_traffic(injection);
    chosen.directions = directions_named(stage_ == Hook::copy ? "in" : injection.params().text("direction"));
    return chosen;
}

void QueueFault::install(Injection& injection, const Table& table, const Traffic& traffic) const {
    const std::uint16_t queue = injection.start_helper().at("queue");
    within_network(injection, [&] {
        table.create(traffic, stage_, {.percent = percent(injection.params())}, injection.entry().lease_left);
        table.add_queue(queue);
    });
}

Json QueueFault::help(const Injection& injection, Helper& helper) const {
    // Where it is allowed, this keeps a busy node from adding a delay of its own.
    setpriority(PRIO_PROCESS, 0, -15);
    PacketQueue queue(treatment(injection.params()));
    helper.ready({{"queue", queue.number()}});
    queue.serve(helper.stop);
    // The kernel drops what a closed queue holds, so the inflow stops first.
    if (const Table table = table_of(injection); table.packets_affected()) {
        table.clear_action();
    }
    queue.release_all();
    return Json::object();
}

Random packet_random() {
    return Random(std::random_device()());
}

}  // namespace failover::network
