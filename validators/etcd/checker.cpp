#include <fmt/core.h>

#include <failover/base/parallel.hpp>
#include <failover/etcd/etcd.hpp>
#include <failover/etcd/gateway.hpp>

namespace failover {
namespace {

// What one member says of itself. The gateway gives 64-bit numbers as text.
struct EtcdView {
    std::string node;
    std::string error;  // why it did not answer
    std::string id;
    std::string leader;  // empty during an election
    std::string term;
    Strings alarms;

    bool up() const { return error.empty(); }
    bool claims_lead() const { return up() && leader == id; }
};

EtcdView ask_status(EtcdGateway& member) {
    const EtcdAnswer answer = member.call("/maintenance/status", Json::object());
    if (answer.outcome != Outcome::ok) {
        return {member.node(), answer.error.empty() ? "an error" : answer.error};
    }
    return {.node = member.node(),
            .id = answer.body["header"].value("member_id", "?"),
            .leader = answer.body.value("leader", ""),
            .term = answer.body.value("raftTerm", ""),
            .alarms = answer.body.value("errors", Strings())};
}

// A leader that is cut off still calls itself one, so it is the others' word that counts.
std::size_t supporters(const EtcdView& candidate, const std::vector<EtcdView>& views) {
    return std::ranges::count_if(views, [&](const EtcdView& view) {
        return view.up() && view.leader == candidate.id && view.term == candidate.term;
    });
}

// The alarm reads "memberID:123 alarm:CORRUPT". Some releases leave out the member.
std::string corrupt_members(const EtcdView& reporter, const std::vector<EtcdView>& views) {
    Strings nodes;
    for (const std::string& alarm : reporter.alarms) {
        if (alarm.find("alarm:CORRUPT") != std::string::npos) {
            const auto named = std::ranges::find_if(views, [&](const EtcdView& view) {
                return view.up() && alarm.starts_with("memberID:" + view.id + ' ');
            });
            nodes.push_back(named == views.end() ? "a member" : named->node);
        }
    }
    return join(nodes, " and ");
}

class EtcdClusterChecker final : public ClusterChecker {
public:
    explicit EtcdClusterChecker(const Context& context) {
        const ClientOptions options = ClientOptions::from(context.settings);
        // Status needs no login, and logging in needs a leader.
        ClientOptions anonymous = options;
        anonymous.user.clear();
        for (const Endpoint& endpoint : context.topology.endpoints("etcd")) {
            readers_.emplace_back(endpoint, options);
            members_.emplace_back(endpoint, anonymous);
        }
    }

    Strings role_names() const override { return {"leader", "follower"}; }

    Members members() override {
        const std::vector<EtcdView> views = map_in_parallel(members_, ask_status);
        Members members;
        for (const EtcdView& view : views) {
            Member& member = members.emplace_back(Member{"etcd", view.node, view.up()});
            if (view.up() && !view.claims_lead()) {
                member.roles = {"follower"};
            } else if (view.up() && supporters(view, views) >= majority_of(views.size())) {
                member.roles = {"leader"};
            }
        }
        return members;
    }

    Health check() override {
        const std::vector<EtcdView> views = map_in_parallel(members_, ask_status);
        for (const EtcdView& view : views) {
            if (!view.up()) {
                return {fmt::format("etcd on {} does not answer: {}", view.node, view.error)};
            }
            if (const std::string corrupt = corrupt_members(view, views); !corrupt.empty()) {
                return {.problem = corrupt + " diverged, as etcd's own CORRUPT alarm says", .diverged = true};
            }
            if (!view.alarms.empty()) {
                return {fmt::format("etcd on {} reports: {}", view.node, join(view.alarms))};
            }
        }
        const auto leader = std::ranges::find_if(views, &EtcdView::claims_lead);
        if (leader == views.end() || supporters(*leader, views) != views.size()) {
            return {"the members do not agree on a leader"};
        }
        // A member answers a linearizable read only once it has applied all that the leader has committed.
        for (EtcdGateway& reader : readers_) {
            const EtcdAnswer answer = reader.call("/kv/range", {{"key", probe_key}});
            if (answer.outcome != Outcome::ok) {
                return {fmt::format("etcd on {} fails a linearizable read: {}", reader.node(), answer.error)};
            }
        }
        return {};
    }

private:
    static constexpr const char* probe_key = "ZmFpbG92ZXIvaGVhbHRo";  // failover/health

    std::vector<EtcdGateway> members_;
    std::vector<EtcdGateway> readers_;
};

}  // namespace

std::unique_ptr<ClusterChecker> make_etcd_checker(const Context& context) {
    return std::make_unique<EtcdClusterChecker>(context);
}

}  // namespace failover
