// Every figure comes from datagrams sent across the bridge, not from what an agent reports.
#include <future>
#include <latch>

#include <fmt/core.h>
#include <sched.h>
#include <sys/socket.h>

#include <failover/base/error.hpp>
#include <failover/base/random.hpp>
#include <tests/machine-failover/network/wire/wire.hpp>

namespace failover::wire {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;
using NodeStep = std::function<void(const TestNode&)>;

constexpr int watched_port = 7100;

// A way to cut the test itself off from a node.
struct Cutter {
    NodeStep cut;
    NodeStep heal;
};

void require(bool holds, const std::string& otherwise) {
    if (!holds) {
        throw std::runtime_error(otherwise);
    }
}

void apply_proven(const TestNode& node, const std::string& type, const FaultParameters& params) {
    const Proof proof = node.apply(random_token(), type, params);
    require(proof.proven, to_text(proof.evidence));
}

Cutter by_agent() {
    return {[](const TestNode& node) { apply_proven(node, "Partition", {{"peers", Testbed::address}}); },
            [](const TestNode& node) { node.agent().heal_all(); }};
}

// The least that a tool which runs a command can do: no SSH, shell, ledger, protected link or proof.
Cutter by_nft_command() {
    const auto nft = [](const std::string& script) {
        return [script](const TestNode& node) {
            const CommandResult result = run_command(node.inside({.argv = {"nft", script}}), 30s);
            require(result.ok(), result.describe());
        };
    };
    return {
        nft(fmt::format(
            "table inet peer {{ chain input {{ type filter hook input priority 0; ip saddr {} drop; }}; }}",
            Testbed::address)),
        nft("delete table inet peer")};
}

// The bridge delivers a datagram before send() returns, so the first that is not there was dropped.
class Watch {
public:
    explicit Watch(const TestNode& node)
        : sender_(bound_socket(client(), SOCK_DGRAM)),
          receiver_(bound_socket(at(node), SOCK_DGRAM, watched_port)) {
        require(connect_socket(sender_, at(node), watched_port) == 0, "cannot connect");
    }

    bool passes() const {
        char byte = 0;
        send(sender_.get(), &byte, 1, 0);
        return recv(receiver_.get(), &byte, 1, 0) == 1;
    }

private:
    Descriptor sender_;
    Descriptor receiver_;
};

// Without it, the watching thread would queue behind 50 busy agents and see the first cut late. Needs root.
bool set_realtime(bool on) {
    const sched_param priority{.sched_priority = on ? 1 : 0};
    return sched_setscheduler(0, on ? SCHED_FIFO : SCHED_OTHER, &priority) == 0;
}

// Cuts the first `count` nodes side by side. Returns the milliseconds until each one's traffic stopped, in
// order.
std::vector<double> time_cuts(Testbed& bed, std::size_t count, const Cutter& cutter) {
    std::vector<Watch> open;
    for (std::size_t index = 0; index < count; ++index) {
        require(reaches(client(), at(bed[index])), "a node is cut already");
        open.emplace_back(bed[index]);
    }
    std::latch go(1);
    std::vector<std::future<void>> requests;
    requests.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        requests.push_back(std::async(std::launch::async, [&, index] {
            go.wait();
            cutter.cut(bed[index]);
        }));
    }
    set_realtime(true);
    sleep_for(20ms);
    std::vector<double> times;
    const Instant start = Clock::now();
    go.count_down();
    while (!open.empty() && since(start) < 10s) {
        sleep_until(Clock::now() + count * 50us);
        const std::size_t stopped = std::erase_if(open, [](const Watch& watch) { return !watch.passes(); });
        times.insert(times.end(), stopped, Milliseconds(Clock::now() - start).count());
    }
    set_realtime(false);
    for (std::size_t index = 0; index < count; ++index) {
        requests[index].get();
        cutter.heal(bed[index]);
    }
    require(open.empty(), "a cut had no effect");
    return times;
}

bool report(std::string_view what, double figure, double target, const std::string& beside) {
    fmt::print("{:<50} {:>7.2f} ms  target {:>3} ms  {:<6}  {}\n", what, figure, target,
               figure <= target ? "met" : "MISSED", beside);
    return figure <= target;
}

struct Rounds {
    std::vector<double> last;    // from the request to the last effect
    std::vector<double> spread;  // from the first effect to the last

    void add(const std::vector<double>& times) {
        last.push_back(times.back());
        spread.push_back(times.back() - times.front());
    }
};

// The agent and the command take turns, so both meet the same machine.
std::pair<Rounds, Rounds> compare_cuts(Testbed& bed, std::size_t nodes, int rounds) {
    Rounds agent;
    Rounds command;
    for (int round = 0; round < rounds; ++round) {
        agent.add(time_cuts(bed, nodes, by_agent()));
        command.add(time_cuts(bed, nodes, by_nft_command()));
    }
    return {agent, command};
}

std::string worst_and_peer(const std::vector<double>& agent, const std::vector<double>& command) {
    return fmt::format("worst of {}: {:.2f} ms; the nft command: median {:.2f} ms", agent.size(),
                       percentile(agent, 1), percentile(command, 0.5));
}

bool measure_one_partition(Testbed& bed) {
    const auto [agent, command] = compare_cuts(bed, 1, 101);
    return report("partition, median from request to effect", percentile(agent.last, 0.5), 5,
                  worst_and_peer(agent.last, command.last));
}

bool measure_all_partitions(Testbed& bed) {
    const auto [agent, command] = compare_cuts(bed, bed.size(), 9);
    fmt::print("50 partitions, median from request to last effect: {:.2f} ms; {}\n",
               percentile(agent.last, 0.5), worst_and_peer(agent.last, command.last));
    if (!set_realtime(true) || !set_realtime(false)) {
        fmt::print("without real-time priority, the next figure may be too low\n");
    }
    return report("50 partitions, median from first effect to last", percentile(agent.spread, 0.5), 100,
                  worst_and_peer(agent.spread, command.spread));
}

bool measure_delay(const TestNode& node) {
    const Flow flow{.count = 100'000, .interval = 50us, .patience = 1s};
    const auto bare = transits_ms(send_datagrams(client(), at(node), flow));
    apply_proven(node, "NetworkDelay", {{"delay", "20ms"}});
    const Instant start = Clock::now();
    auto errors = transits_ms(send_datagrams(client(), at(node), flow));
    const double rate = flow.count / Milliseconds(Clock::now() - start).count() * 1000;
    node.agent().heal_all();
    for (double& transit : errors) {
        transit = std::abs(transit - 20);
    }
    const std::int64_t lost = flow.count - std::ssize(errors);
    return report("20 ms delay, 99th percentile of the error", percentile(errors, 0.99), 1,
                  fmt::format("median {:.2f} ms, {} lost, {:.0f} packets/s; with no fault: 99th {:.2f} ms",
                              percentile(errors, 0.5), lost, rate, percentile(bare, 0.99))) &&
           lost == 0;
}

void measure_stream(const TestNode& node, const std::string& type, const FaultParameters& params,
                    std::size_t bytes) {
    apply_proven(node, type, params);
    const double speed = params.at("direction") == "in" ? megabits_per_second(client(), at(node), bytes)
                                                        : megabits_per_second(at(node), client(), bytes);
    node.agent().heal_all();
    fmt::print("TCP under {} {}: {:.1f} Mbit/s\n", type, to_text(params), speed);
}

bool run_benchmarks() {
    Testbed bed(50);
    bed[0].start_agent();
    const bool prompt = measure_one_partition(bed);
    const bool exact = measure_delay(bed[0]);
    measure_stream(bed[0], "NetworkBandwidth", {{"direction", "in"}, {"rate", "10mbit"}}, 2'500'000);
    measure_stream(bed[0], "NetworkBandwidth", {{"direction", "in"}, {"rate", "100mbit"}}, 25'000'000);
    measure_stream(bed[0], "NetworkDelay", {{"direction", "in"}, {"delay", "20ms"}}, 50'000'000);
    measure_stream(bed[0], "NetworkDelay", {{"direction", "out"}, {"delay", "20ms"}}, 1'000'000);
    for (std::size_t index = 1; index < bed.size(); ++index) {
        bed[index].start_agent();
    }
    const bool together = measure_all_partitions(bed);
    return prompt && exact && together;
}

}  // namespace
}  // namespace failover::wire

int main() {
    try {
        const bool met = failover::wire::run_benchmarks();
        return met ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "bench_network: %s\n", error.what());
        return 2;
    }
}
