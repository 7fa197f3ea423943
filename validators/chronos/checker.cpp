// Roles come from ZooKeeper alone. A backup opens its port and never answers, so asking it says nothing.
#include <fmt/core.h>

#include <failover/chronos/chronos.hpp>
#include <failover/chronos/directory.hpp>
#include <failover/zookeeper/ensemble.hpp>
#include <failover/zookeeper/zookeeper.hpp>

namespace failover {
namespace {

class ChronosClusterChecker final : public ClusterChecker {
public:
    explicit ChronosClusterChecker(const Context& context)
        : context_(context),
          options_(zookeeper_options(context.settings)),
          nodes_(context.topology.service("chronos").nodes),
          zookeepers_(context.topology.endpoints("zookeeper")),
          directory_(context) {}

    Strings role_names() const override { return {"leader", "follower", "master", "backup", "observer"}; }

    Members members() override {
        const Members ensemble = survey_ensemble(zookeepers_, options_).members;
        const ChronosListing listing = look_up();
        Members members;
        for (const std::string& node : nodes_) {
            const Strings roles = node == listing.master            ? Strings{"leader", "master"}
                                  : contains(listing.backups, node) ? Strings{"follower", "backup"}
                                                                    : Strings();
            members.push_back({"chronos", node, !roles.empty(), roles});
        }
        members.insert(members.end(), ensemble.begin(), ensemble.end());
        return members;
    }

    Health check() override {
        if (std::string problem = survey_ensemble(zookeepers_, options_).problem; !problem.empty()) {
            return {std::move(problem)};
        }
        const ChronosListing listing = look_up();
        if (listing.master.empty()) {
            return {listing.error};
        }
        for (const std::string& node : nodes_) {
            if (node != listing.master && !contains(listing.backups, node)) {
                return {fmt::format("chronos on {} is neither the master nor listed as a backup", node)};
            }
        }
        const Reply reply = make_chronos_client(context_, listing.master)->next();
        if (reply.outcome != Outcome::ok) {
            return {fmt::format("the master on {} gives no timestamp: {}", listing.master, reply.error)};
        }
        return {};
    }

private:
    ChronosListing look_up() {
        ChronosListing listing;
        for (std::size_t asked = 0; asked < zookeepers_.size() && !listing.answered; ++asked) {
            listing = directory_.everyone(Clock::now() + options_.timeout);
        }
        return listing;
    }

    const Context& context_;
    ClientOptions options_;
    Strings nodes_;
    std::vector<Endpoint> zookeepers_;
    ChronosDirectory directory_;
};

}  // namespace

std::unique_ptr<ClusterChecker> make_chronos_checker(const Context& context) {
    return std::make_unique<ChronosClusterChecker>(context);
}

}  // namespace failover
