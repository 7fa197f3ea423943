// `bench_disk speed|faults [SERVER]`. A volume's peer is a plain directory on the disk that holds its image.
#include <array>
#include <future>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/privileges.hpp>
#include <failover/base/random.hpp>
#include <tests/machine-failover/support/testbed.hpp>

namespace failover {
namespace {

constexpr const char* volume_property = R"(<property name="volume.dir" value="data"/>)";

struct Server {
    std::string name;
    std::string run;
    std::string write;  // makes $n durable writes, one after the other, and fails if they fail
};

const std::vector<Server> servers{
    {"Redis", "exec redis-server --appendonly yes --appendfsync always",
     "test $(redis-cli -r $n set k v | grep -c OK) = $n"},
    {"etcd", "exec etcd",
     R"(curl -sf --fail-early -d '{"key":"aw==","value":"dg=="}' "http://127.0.0.1:2379/v3/kv/put?[1-$n]")"},
    {"PostgreSQL",
     "PATH=$(echo /usr/lib/postgresql/*/bin); test -d pg || initdb -N -U u pg; exec postgres -D pg -k ''",
     R"((echo 'create table if not exists t (n int);'; seq -f 'insert into t values (%g);' $n) |
        psql -q -v ON_ERROR_STOP=1 -h 127.0.0.1 -U u postgres)"},
    {"ZooKeeper",
     "exec java -Dzookeeper.admin.enableServer=false -cp /usr/share/java/zookeeper.jar "
     "org.apache.zookeeper.server.ZooKeeperServerMain 2181 zk",
     "test $(seq -f 'create -s /k%g' $n | /usr/share/zookeeper/bin/zkCli.sh 2>&1 | grep -c Created) = $n"},
};

bool writes(const TestNode& node, const Server& server, int count, Duration timeout = 60s) {
    return node.shell(fmt::format("n={}; {}", count, server.write), timeout).ok();
}

bool recovers(const TestNode& node, const Server& server) {
    return wait_for([&] { return writes(node, server, 1, 10s); }, 60s, {}, 200ms);
}

void start(TestNode& node, const Server& server, bool on_volume) {
    node.start_agent(
        fmt::format(R"({}<service name="db" dir="data/db" unprivileged="true"><run>{}</run></service>)",
                    on_volume ? volume_property : "", server.run));
    fs::create_directories(node.dir / "data/db");
    give_to_unprivileged(node.dir / "data/db");
    node.agent().start_service("db");
    if (!recovers(node, server)) {
        throw std::runtime_error(server.name +
                                 " did not start: " + tail_file(node.dir / "state/services/db.log", 9));
    }
    check_errno(syncfs(open_file(node.dir / "data", O_RDONLY).get()), "syncfs");
}

// The time of a single write is taken off, and with it the client's start.
double writes_per_second(const TestNode& node, const Server& server) {
    const auto seconds_for = [&](int count) {
        const Instant began = Clock::now();
        if (!writes(node, server, count)) {
            throw std::runtime_error(server.name + " failed a write");
        }
        return std::chrono::duration<double>(Clock::now() - began).count();
    };
    return 1500 / (seconds_for(1501) - seconds_for(1));
}

void measure_speed(const Server& server) {
    Testbed bed(2);
    start(bed[0], server, false);
    start(bed[1], server, true);
    std::array<std::vector<double>, 3> rates;
    for (int round = 0; round < 3; ++round) {
        rates[0].push_back(writes_per_second(bed[0], server));
        rates[1].push_back(writes_per_second(bed[1], server));
        bed[1].apply(random_token(), "DiskSlow", {{"service", "db"}, {"delay", "1ms"}, {"percent", "0.01"}});
        rates[2].push_back(writes_per_second(bed[1], server));
        bed[1].agent().heal_all();
    }
    std::ranges::for_each(rates, std::ranges::sort);
    fmt::print("{:<11} synced writes/s: plain directory {:.0f}, volume {:.0f}, volume while traced {:.0f}\n",
               server.name, rates[0][1], rates[1][1], rates[2][1]);
}

void measure_start(int nodes) {
    std::vector<Duration> times;
    for (const std::string elements : {"", volume_property}) {
        Testbed bed(nodes);
        const Instant began = Clock::now();
        std::vector<std::future<void>> starts;
        starts.reserve(bed.size());
        for (std::size_t index = 0; index < bed.size(); ++index) {
            starts.push_back(
                std::async(std::launch::async, [&, index] { bed[index].start_agent(elements); }));
        }
        std::ranges::for_each(starts, &std::future<void>::get);
        times.push_back(since(began));
    }
    fmt::print("starting {}: {} ms without volumes, {} ms with (target: under 1 s each)\n",
               counted(nodes, "agent"), times[0].count(), times[1].count());
}

bool survives_faults(const Server& server) {
    Testbed bed;
    TestNode& node = bed[0];
    start(node, server, true);
    bool sound = true;
    for (const std::string type : {"DiskSlow", "DiskError", "DiskReadOnly", "DiskFull", "DiskBurn",
                                   "CpuThrottle", "ExhaustFileDescriptors", "ClockSkew", "PowerLoss"}) {
        fmt::print("{:<11} {:<23} ", server.name, type);
        if (const std::string obstacle = node.agent().status().obstacle(type, "db"); !obstacle.empty()) {
            fmt::print("unavailable: {}\n", obstacle);
            continue;
        }
        auto load =
            std::async(std::launch::async, [&] { return sleep_for(500ms) && writes(node, server, 5, 3s); });
        const Proof applied = node.apply(type, type, {{"service", "db"}});
        const bool wrote = load.get();
        const Proof healed = node.agent().heal(type);
        const bool recovered = recovers(node, server);
        sound = sound && applied.proven && healed.proven && recovered;
        fmt::print("proven {}, writes {}, healed {}{}, recovered {}\n", applied.proven,
                   wrote ? "pass" : "fail", healed.proven,
                   healed.evidence.contains("service_exited") ? " by a restart" : "", recovered);
    }
    return sound;
}

bool run(const Strings& arguments) {
    const bool speed = arguments.at(0) == "speed";
    bool sound = true;
    if (speed && arguments.size() == 1) {
        measure_start(1);
        measure_start(50);
    }
    for (const Server& server : servers) {
        if (arguments.size() > 1 && arguments[1] != server.name) {
            continue;
        }
        if (speed) {
            measure_speed(server);
        } else {
            sound = survives_faults(server) && sound;
        }
    }
    return sound;
}

}  // namespace
}  // namespace failover

int main(int argc, char** argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    try {
        return failover::run({argv + 1, argv + argc}) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
