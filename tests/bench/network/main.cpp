// Every figure comes from datagrams sent across the bridge, not from what an agent reports.
#include <future>
#include <latch>

#include <fmt/core.h>
#include <sys/socket.h>

#include <failover/base/error.hpp>
#include <failover/base/random.hpp>
#include <failover/wire/wire.hpp>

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

// Cuts the first `count` nodes side by side. Returns the milliseconds until the last one's traffic stopped,
// which is also an upper bound on how far apart the cuts landed.
double time_cuts(Testbed& bed, std::size_t count, const Cutter& cutter) {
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
    sleep_for(20ms);
    const Instant start = Clock::now();
    go.count_down();
    while (!open.empty() && since(start) < 10s) {
        sleep_until(Clock::now() + count * 50us);
        std::erase_if(open, [](const Watch& watch) { return !watch.passes(); });
    }
    const Milliseconds taken = Clock::now() - start;
    for (std::size_t index = 0; index < count; ++index) {
        requests[index].get();
        cutter.heal(bed[index]);
    }
    require(open.empty(), "a cut had no effect");
    return taken.count();
}

bool report(std::string_view what, double figure, double target, const std::string& beside) {
    fmt::print("{:<50} {:>7.2f} ms  target {:>3} ms  {:<6}  {}\n", what, figure, target,
               figure <= target ? "met" : "MISSED", beside);
    return figure <= target;
}

// The agent and the command take turns, so both meet the same machine.
bool compare_cuts(Testbed& bed, std::size_t nodes, int rounds, std::string_view what, double target) {
    std::vector<double> ours;
    std::vector<double> theirs;
    for (int round = 0; round < rounds; ++round) {
        ours.push_back(time_cuts(bed, nodes, by_agent()));
        theirs.push_back(time_cuts(bed, nodes, by_nft_command()));
    }
    return report(what, percentile(ours, 0.5), target,
                  fmt::format("worst of {}: {:.2f} ms; the nft command: median {:.2f} ms", rounds,
                              percentile(ours, 1), percentile(theirs, 0.5)));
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
    const bool prompt = compare_cuts(bed, 1, 101, "partition, median from request to effect", 5);
    const bool exact = measure_delay(bed[0]);
    measure_stream(bed[0], "NetworkBandwidth", {{"direction", "in"}, {"rate", "10mbit"}}, 2'500'000);
    measure_stream(bed[0], "NetworkBandwidth", {{"direction", "in"}, {"rate", "100mbit"}}, 25'000'000);
    measure_stream(bed[0], "NetworkDelay", {{"direction", "in"}, {"delay", "20ms"}}, 50'000'000);
    measure_stream(bed[0], "NetworkDelay", {{"direction", "out"}, {"delay", "20ms"}}, 1'000'000);
    for (std::size_t index = 1; index < bed.size(); ++index) {
        bed[index].start_agent();
    }
    const bool together =
        compare_cuts(bed, bed.size(), 9, "50 partitions, median from request to last effect", 100);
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
