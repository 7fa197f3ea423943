#include <fmt/core.h>

#include <failover/base/parallel.hpp>
#include <failover/etcd/etcd.hpp>
#include <failover/etcd/gateway.hpp>
#include <failover/transport/unlisted_members.hpp>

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
    bool learner = false;
    std::string refusal;  // why a member that answered did not give the rest

    bool up() const { return error.empty(); }
    bool claims_lead() const { return up() && leader == id; }
};

// Logging in needs a leader, so Status is asked without a login of every release that allows it.
class EtcdMember {
public:
    EtcdMember(const Endpoint& endpoint, const ClientOptions& options)
        : anonymous_(endpoint, without_user(options)),
          gateway_(endpoint, options),
          has_user_(!options.user.empty()) {}

    EtcdGateway& gateway() { return gateway_; }
    // As last seen, since a member that is down cannot say.
    bool is_learner() const { return learner_; }

    EtcdView view() {
        EtcdAnswer answer = anonymous_.call(status, Json::object());
        if (answer.outcome != Outcome::ok && !answer.answered) {
            return {gateway_.node(), answer.error.empty() ? "an error" : answer.error};
        }
        // The first attempt may only find that the member has forgotten the token.
        for (int attempt = 0; attempt < 2 && has_user_ && answer.answered; ++attempt) {
            answer = gateway_.call(status, Json::object());
        }
        if (answer.outcome != Outcome::ok) {
            return {.node = gateway_.node(), .id = "?", .refusal = answer.error + advice_on(answer.error)};
        }
        learner_ = answer.body.value("isLearner", false);
        return {.node = gateway_.node(),
                .id = answer.body["header"].value("member_id", "?"),
                .leader = answer.body.value("leader", ""),
                .term = answer.body.value("raftTerm", ""),
                .alarms = answer.body.value("errors", Strings()),
                .learner = learner_};
    }

private:
    static constexpr const char* status = "/maintenance/status";

    static ClientOptions without_user(ClientOptions options) {
        options.user.clear();
        return options;
    }

    std::string advice_on(const std::string& error) const {
        if (!has_user_) {
            return error.find("user name") == std::string::npos
                       ? ""
                       : "; set client.user and client.password.file";
        }
        return error.ends_with("permission denied") ? "; in this release of etcd that needs the root role"
                                                    : "";
    }

    EtcdGateway anonymous_;
    EtcdGateway gateway_;
    bool has_user_;
    bool learner_ = false;
};

// A leader that is cut off still calls itself one, so it is the others' word that counts.
std::size_t supporters(const EtcdView& candidate, const std::vector<EtcdView>& views) {
    return std::ranges::count_if(views, [&](const EtcdView& view) {
        return view.up() && !view.learner && view.leader == candidate.id && view.term == candidate.term;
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
    explicit EtcdClusterChecker(const Context& context) : unlisted_(context, "etcd") {
        const ClientOptions options = ClientOptions::from(context.settings);
        for (const Endpoint& endpoint : context.topology.endpoints("etcd")) {
            members_.emplace_back(endpoint, options);
        }
    }

    Strings role_names() const override { return {"leader", "follower", "learner"}; }

    Members members() override {
        const std::vector<EtcdView> views = look();
        Members members;
        for (const EtcdView& view : views) {
            Member& member = members.emplace_back(Member{"etcd", view.node, view.up()});
            if (view.learner) {
                member.roles = {"learner"};
            } else if (view.up() && view.refusal.empty() && !view.claims_lead()) {
                member.roles = {"follower"};
            } else if (view.up() && supporters(view, views) >= majority_of(voters())) {
                member.roles = {"leader"};
            }
        }
        return members;
    }

    Health check() override {
        const std::vector<EtcdView> views = look();
        for (const EtcdView& view : views) {
            if (!view.up()) {
                return {fmt::format("etcd on {} does not answer: {}", view.node, view.error)};
            }
            if (!view.refusal.empty()) {
                return {fmt::format("etcd on {} does not give its status: {}", view.node, view.refusal)};
            }
            // Servers that were never joined have the same default name and peer address, and so the same id.
            if (const auto twin = std::ranges::find(views, view.id, &EtcdView::id); &*twin != &view) {
                return {fmt::format(
                    "etcd on {} and on {} have one member id: they are not two members of one cluster",
                    twin->node, view.node)};
            }
            if (const std::string corrupt = corrupt_members(view, views); !corrupt.empty()) {
                return {.problem = corrupt + " diverged, as etcd's own CORRUPT alarm says", .diverged = true};
            }
            if (!view.alarms.empty()) {
                return {fmt::format("etcd on {} reports: {}", view.node, join(view.alarms))};
            }
        }
        // This comes first, since the leader may be a member that was left out.
        unlisted_.check([&] {
            const EtcdAnswer answer = members_.front().gateway().call("/cluster/member/list", Json::object());
            return answer.body.contains("members") ? answer.body["members"].size() : 0;
        });
        const auto leader = std::ranges::find_if(views, &EtcdView::claims_lead);
        const EtcdView& first = views.front();
        if (first.leader.empty() || std::ranges::any_of(views, [&](const EtcdView& view) {
                return view.leader != first.leader || view.term != first.term;
            })) {
            return {"the members do not agree on a leader"};
        }
        if (leader == views.end()) {
            return {"the members follow a leader that the <cluster> does not list"};
        }
        // A member answers a linearizable read only once it has applied all that the leader has committed.
        for (EtcdMember& member : members_) {
            EtcdGateway& reader = member.gateway();
            const EtcdAnswer answer =
                reader.call("/kv/range", {{"key", probe_key}, {"serializable", member.is_learner()}});
            if (answer.outcome != Outcome::ok) {
                return {fmt::format("etcd on {} fails a linearizable read: {}", reader.node(), answer.error)};
            }
        }
        return {};
    }

private:
    static constexpr const char* probe_key = "ZmFpbG92ZXIvaGVhbHRo";  // failover/health

    std::vector<EtcdView> look() {
        return map_in_parallel(members_, [](EtcdMember& member) { return member.view(); });
    }

    std::size_t voters() const {
        return members_.size() - std::ranges::count_if(members_, &EtcdMember::is_learner);
    }

    UnlistedMembers unlisted_;
    std::vector<EtcdMember> members_;
};

}  // namespace

std::unique_ptr<ClusterChecker> make_etcd_checker(const Context& context) {
    return std::make_unique<EtcdClusterChecker>(context);
}

}  // namespace failover
