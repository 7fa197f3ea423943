// Any system's client, for one server that the test runs on loopback.
#pragma once

#include <csignal>

#include <fmt/core.h>

#include <failover/base/privileges.hpp>
#include <failover/chronos/chronos.hpp>
#include <failover/etcd/etcd.hpp>
#include <failover/postgres/postgres.hpp>
#include <failover/redis/redis.hpp>
#include <failover/zookeeper/zookeeper.hpp>
#include <tests/framework/load/support/servers.hpp>

namespace failover {

class Clients : public testing::Test {
protected:
    Clients() {
        for (const auto add :
             {register_etcd, register_redis, register_zookeeper, register_chronos, register_postgres}) {
            add(registry_);
        }
    }

    // `address` is "HOST:PORT". Only one context is valid at a time.
    const Context& context_for(const std::string& address, const Strings& keys = {"client.timeout=30s"}) {
        const Strings parts = split(address, ':');
        topology_ = {.nodes = {{"n1", parts.at(0)}}};
        for (const char* const service : {"etcd", "redis", "zookeeper", "chronos", "postgres"}) {
            topology_.services.push_back({service, {"n1"}, std::stoi(parts.at(1))});
        }
        config_ = Config::from_overrides(keys);
        settings_ = config_.settings(registry_.settings());
        return context_;
    }

    // Runs `script`, which has $PORT and a folder to itself, until the test ends. Returns its address.
    std::string start_server(const std::string& script) {
        const int port = load::unused_port();
        give_to_unprivileged(folder_.path());
        Command command = shell_command(script);
        command.directory = folder_.path();
        command.environment["PORT"] = std::to_string(port);
        command.unprivileged = true;
        server_.emplace(command);
        return fmt::format("127.0.0.1:{}", port);
    }

    static bool serves(Client& client) {
        return wait_for([&] { return client.read("key").outcome == Outcome::ok; }, 120s, {}, 100ms);
    }

    // SIGQUIT lets PostgreSQL take its other processes with it, which have sessions of their own.
    void quit_server() {
        server_->signal(SIGQUIT);
        server_->wait(30s);
    }

private:
    Config config_;
    Settings settings_;
    Topology topology_;
    Registry registry_;
    NullEventSink events_;
    Context context_{config_, settings_, topology_, registry_, events_};
    TempDir folder_;
    std::optional<Subprocess> server_;
};

}  // namespace failover
