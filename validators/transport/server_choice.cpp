#include <map>
#include <mutex>
#include <optional>

#include <failover/transport/server_choice.hpp>

namespace failover {
namespace {

std::mutex spread_mutex;
// By service and server; under spread_mutex.
std::map<std::pair<std::string, std::size_t>, int> spread_clients;

}  // namespace

ServerChoice::~ServerChoice() {
    if (spreads()) {
        const std::scoped_lock lock(spread_mutex);
        --spread_clients[{service_, index_}];
    }
}

void ServerChoice::spread(std::string service, std::size_t servers) {
    if (servers > 1) {
        service_ = std::move(service);
        const std::scoped_lock lock(spread_mutex);
        join_least_used(servers);
    }
}

void ServerChoice::move_on(std::size_t servers) {
    if (!spreads()) {
        index_ = (index_ + 1) % servers;
        return;
    }
    failed_.insert(index_);
    if (failed_.size() == servers) {
        failed_ = {index_};
    }
    const std::scoped_lock lock(spread_mutex);
    --spread_clients[{service_, index_}];
    join_least_used(servers);
}

void ServerChoice::join_least_used(std::size_t servers) {
    std::optional<int> fewest;
    for (std::size_t server = 0; server < servers; ++server) {
        const int clients = spread_clients[{service_, server}];
        if (!failed_.contains(server) && (!fewest || clients < *fewest)) {
            fewest = clients;
            index_ = server;
        }
    }
    ++spread_clients[{service_, index_}];
}

}  // namespace failover
