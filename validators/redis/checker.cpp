#include <fmt/core.h>

#include <failover/base/parallel.hpp>
#include <failover/redis/redis.hpp>
#include <failover/redis/sentinel.hpp>
#include <failover/transport/unlisted_members.hpp>

namespace failover {
namespace {

struct RedisView {
    std::string node;
    std::string error;  // why it did not answer
    RedisFields info;

    std::string field(const std::string& name) const { return info.contains(name) ? info.at(name) : ""; }
    bool is_master() const { return field("role") == "master"; }
    std::int64_t offset() const {
        return parse_number<std::int64_t>(field("master_repl_offset")).value_or(0);
    }
};

class RedisClusterChecker final : public ClusterChecker {
public:
    explicit RedisClusterChecker(const Context& context)
        : timeout_(context.settings.duration("client.timeout")),
          sentinels_(Sentinel::all(context)),
          unlisted_(context, "redis") {
        const ClientOptions options = ClientOptions::from(context.settings);
        for (const Endpoint& endpoint : context.topology.endpoints("redis")) {
            servers_.emplace_back(endpoint, options);
        }
    }

    Strings role_names() const override { return {"leader", "follower", "master", "replica"}; }

    Members members() override {
        const std::vector<SentinelView> opinions = map_in_parallel(
            sentinels_, [this](Sentinel& sentinel) { return sentinel.view(Clock::now() + timeout_); });
        const std::vector<RedisView> views = ask_servers();
        const bool one_master = std::ranges::count_if(views, &RedisView::is_master) == 1;
        const auto heard = static_cast<std::size_t>(std::ranges::count(opinions, "", &SentinelView::error));
        Members members;
        for (const RedisView& view : views) {
            const auto votes =
                static_cast<std::size_t>(std::ranges::count(opinions, view.node, &SentinelView::master));
            // A minority of the Sentinels may be cut off together with a deposed master.
            const bool elected = heard >= majority_of(opinions.size()) ? votes >= majority_of(heard)
                                                                       : one_master && votes == heard;
            Member& member = members.emplace_back(Member{"redis", view.node, view.error.empty()});
            if (view.field("role") == "slave") {
                member.roles = {"follower", "replica"};
            } else if (view.is_master() && elected) {
                member.roles = {"leader", "master"};
            }
        }
        for (std::size_t index = 0; index < opinions.size(); ++index) {
            members.push_back({"sentinel", sentinels_[index].node(), opinions[index].error.empty()});
        }
        return members;
    }

    Health check() override {
        const std::vector<RedisView> views = ask_servers();
        Strings masters;
        for (const RedisView& view : views) {
            if (!view.error.empty() || view.field("loading") != "0") {
                return {fmt::format(
                    "redis on {} {}", view.node,
                    view.error.empty() ? "is loading its data" : "does not answer: " + view.error)};
            }
            if (view.is_master()) {
                masters.push_back(view.node);
            }
        }
        if (masters.size() != 1) {
            return {masters.empty() ? "there is no master" : join(masters, " and ") + " each act as master"};
        }
        if (std::string lag = lagging_replica(*std::ranges::find_if(views, &RedisView::is_master));
            !lag.empty()) {
            return {lag};
        }
        unlisted_.check([&] {
            return 1 + parse_number<std::size_t>(
                           std::ranges::find_if(views, &RedisView::is_master)->field("connected_slaves"))
                           .value_or(0);
        });
        for (Sentinel& sentinel : sentinels_) {
            if (const std::string reason = sentinel.unreadiness(masters[0], Clock::now() + timeout_);
                !reason.empty()) {
                return {fmt::format("Sentinel on {} is not ready: {}", sentinel.node(), reason)};
            }
        }
        return {};
    }

private:
    std::vector<RedisView> ask_servers() {
        return map_in_parallel(servers_, [this](RedisConnection& server) {
            const Instant deadline = Clock::now() + timeout_;
            RedisAnswer answer = server.call({{"INFO"}}, deadline);
            // Sentinel closes every connection of a server that it reconfigures, which is no outage.
            if (answer.outcome == Outcome::info) {
                answer = server.call({{"INFO"}}, deadline);
            }
            return RedisView{server.endpoint().node, answer.error, fields_in(answer.replies[0])};
        });
    }

    // A replica that still holds an earlier master's data looks well until its next sync wipes it, so it has
    // to be on this master's history. Under load it is always a little behind, so it gets time to pass a
    // mark.
    std::string lagging_replica(const RedisView& master) {
        std::string problem;
        const auto caught_up = [&] {
            problem.clear();
            for (const RedisView& view : ask_servers()) {
                const bool follows = view.field("master_link_status") == "up" &&
                                     view.field("master_replid") == master.field("master_replid");
                if (view.node != master.node && (!follows || view.offset() < master.offset())) {
                    problem = fmt::format("redis on {} has not caught up with the master on {}", view.node,
                                          master.node);
                }
            }
            return problem.empty();
        };
        wait_for(caught_up, timeout_, {}, 50ms);
        return problem;
    }

    Duration timeout_;
    std::vector<Sentinel> sentinels_;
    UnlistedMembers unlisted_;
    std::vector<RedisConnection> servers_;
};

}  // namespace

std::unique_ptr<ClusterChecker> make_redis_checker(const Context& context) {
    return std::make_unique<RedisClusterChecker>(context);
}

}  // namespace failover
