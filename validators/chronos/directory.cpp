#include <fmt/core.h>

#include <failover/base/addresses.hpp>
#include <failover/chronos/directory.hpp>
#include <failover/zookeeper/zookeeper.hpp>

namespace failover {

ChronosDirectory::ChronosDirectory(const Context& context)
    : base_("/chronos/" + context.settings.text("chronos.cluster")),
      servers_(context.topology.endpoints("chronos")) {
    const ClientOptions options = zookeeper_options(context.settings);
    for (const Endpoint& endpoint : context.topology.endpoints("zookeeper")) {
        zookeepers_.emplace_back(endpoint, options);
    }
}

ChronosListing ChronosDirectory::failure(const ZooAnswer& answer) {
    const std::string& node = zookeepers_[current_].node();
    current_ = (current_ + 1) % zookeepers_.size();
    return {.error = fmt::format("zookeeper on {} does not name the master: {}", node, answer.error)};
}

std::string ChronosDirectory::node_at(const std::string& host_port) const {
    const std::size_t joint = host_port.rfind('_');
    if (joint == std::string::npos || host_port.substr(joint + 1) != std::to_string(servers_.at(0).port)) {
        return {};
    }
    const std::string host = host_port.substr(0, joint);
    auto found = std::ranges::find(servers_, host, &Endpoint::host);
    if (found == servers_.end()) {
        const Strings addresses = resolve(host);
        found = std::ranges::find_if(servers_, [&](const Endpoint& server) {
            return std::ranges::any_of(resolve(server.present_host()), [&](const std::string& address) {
                return contains(addresses, address);
            });
        });
    }
    return found == servers_.end() ? "" : found->node;
}

ChronosListing ChronosDirectory::master(Instant deadline) {
    const ZooAnswer answer = zookeepers_[current_].session().get(base_ + "/master", deadline);
    if (answer.status == ZooAnswer::Status::absent) {
        return {.error = fmt::format("there is no master at {}/master", base_), .answered = true};
    }
    if (!answer.done()) {
        return failure(answer);
    }
    ChronosListing listing{.master = node_at(answer.data), .answered = true};
    if (listing.master.empty()) {
        listing.error = fmt::format("the master, {}, is not a node and port of the service chronos",
                                    printable(answer.data.substr(0, 100)));
    }
    return listing;
}

ChronosListing ChronosDirectory::everyone(Instant deadline) {
    ZooSession& zoo = zookeepers_[current_].session();
    ZooAnswer answer = zoo.sync(base_, deadline);
    if (answer.done()) {
        answer = zoo.children(base_ + "/backup-servers", deadline);
    }
    if (!answer.done() && answer.status != ZooAnswer::Status::absent) {
        return failure(answer);
    }
    ChronosListing listing = master(deadline);
    for (const std::string& backup : answer.children) {
        listing.backups.push_back(node_at(backup));
    }
    return listing;
}

}  // namespace failover
