#include <fmt/core.h>

#include <failover/zookeeper/ensemble.hpp>
#include <failover/zookeeper/zookeeper.hpp>

namespace failover {
namespace {

class ZooKeeperClusterChecker final : public ClusterChecker {
public:
    explicit ZooKeeperClusterChecker(const Context& context)
        : options_(zookeeper_options(context.settings)), servers_(context.topology.endpoints("zookeeper")) {
        for (const Endpoint& server : servers_) {
            clients_[server.node] = make_zookeeper_client(context, server.node);
        }
    }

    Strings role_names() const override { return {"leader", "follower", "observer"}; }

    Members members() override { return survey_ensemble(servers_, options_).members; }

    // Zxids cannot show who has caught up: after an election only the leader's names the new epoch.
    Health check() override {
        if (std::string problem = survey_ensemble(servers_, options_).problem; !problem.empty()) {
            return {std::move(problem)};
        }
        for (const auto& [node, client] : clients_) {
            const Snapshot fenced = client->read_back({});
            if (fenced.error == zookeeper_lacks_root) {
                return {.problem = fmt::format("{} diverged: {}", node, fenced.error), .diverged = true};
            }
            if (!fenced.values) {
                return {fmt::format("zookeeper on {} fails a write: {}", node, fenced.error)};
            }
        }
        return {};
    }

private:
    ClientOptions options_;
    std::vector<Endpoint> servers_;
    std::map<std::string, std::unique_ptr<Client>> clients_;
};

}  // namespace

std::unique_ptr<ClusterChecker> make_zookeeper_checker(const Context& context) {
    return std::make_unique<ZooKeeperClusterChecker>(context);
}

}  // namespace failover
