// The actions MoveLeader and ElectPreferredLeaders, on the validators' topic.
#include <set>

#include <fmt/core.h>

#include <failover/kafka/server.hpp>

namespace failover {
namespace {

// Repeats a step until it is done or the action's time is up, since other faults of the task may hold a
// broker or the controller down. Every request here may be made twice. A broker's metadata lags behind the
// controller's, so it proves nothing until the controller has answered an election.
class LeaderAction : public Action {
public:
    explicit LeaderAction(ActionCall call)
        : call_(std::move(call)), brokers_(kafka_servers(call_.context, "kafka")) {
        const auto target = std::ranges::find(brokers_, call_.nodes.at(0), &KafkaServer::node);
        std::rotate(brokers_.begin(), target, brokers_.end());
    }

protected:
    const ActionCall& call() const { return call_; }
    KafkaServer& target() { return brokers_.front(); }

    // `step` gets the target, and after each failure the next broker.
    Proof repeat(const std::function<bool(KafkaServer&)>& step, const std::stop_token& stop) {
        std::string reason = "the leaders did not change";
        std::size_t failures = 0;
        const auto is_done = [&] {
            try {
                return step(brokers_[failures % brokers_.size()]);
            } catch (const KafkaError& error) {
                ++failures;
                reason = error.what();
                return false;
            }
        };
        return wait_for(is_done, call_.timeout, stop, 100ms) ? Proof{.proven = true}
                                                             : Proof{false, {{"reason", reason}}};
    }

    static std::map<int, PartitionState> partitions_at(KafkaServer& broker) {
        std::map<int, PartitionState> partitions = broker.metadata().partitions;
        return partitions.empty() ? throw KafkaError("the topic is unknown") : partitions;
    }

    // Gives each broker that answers a moment to learn the order, which the next action will ask it for.
    void await_order(int partition, const std::vector<int>& replicas) {
        for (KafkaServer& broker : brokers_) {
            const auto is_settled = [&] {
                try {
                    return partitions_at(broker)[partition].replicas == replicas;
                } catch (const KafkaError&) {
                    return true;
                }
            };
            wait_for(is_settled, 3s, {}, 50ms);
        }
    }

private:
    ActionCall call_;
    std::vector<KafkaServer> brokers_;  // the target first
};

class MoveLeader final : public LeaderAction {
public:
    using LeaderAction::LeaderAction;

    std::string doing(const std::string& whom) const override {
        return fmt::format("making {} the leader of partition {}", whom, partition());
    }

    Proof inject(const std::stop_token& stop) override {
        Proof proof = repeat([this](KafkaServer& broker) { return move(broker); }, stop);
        if (proof.proven) {
            proof.evidence = {{"broker_before", before_->leader}, {"broker_after", target().id()}};
        }
        return proof;
    }

    // The leader stays, but the partition prefers the same broker as before.
    Proof heal() override {
        return repeat(
            [this](KafkaServer& broker) {
                if (before_) {
                    broker.reorder_replicas(partition(), before_->replicas);
                    await_order(partition(), before_->replicas);
                }
                return true;
            },
            {});
    }

private:
    int partition() const { return static_cast<int>(call().params.integer("partition")); }

    // Kafka elects only the first replica on request, so the target is put there.
    bool move(KafkaServer& broker) {
        const int id = target().id();
        PartitionState state = partitions_at(broker)[partition()];
        before_ = before_.value_or(state);
        const auto place = std::ranges::find(state.replicas, id);
        if (place == state.replicas.end()) {
            throw std::runtime_error(
                fmt::format("{} has no replica of partition {}", target().node(), partition()));
        }
        std::iter_swap(state.replicas.begin(), place);
        broker.reorder_replicas(partition(), state.replicas);
        return !broker.elect_preferred_leader(partition()) && state.leader == id;
    }

    std::optional<PartitionState> before_;
};

class ElectPreferredLeaders final : public LeaderAction {
public:
    using LeaderAction::LeaderAction;

    std::string doing(const std::string& whom) const override {
        return "electing Kafka's preferred leaders through " + whom;
    }

    Proof inject(const std::stop_token& stop) override {
        std::set<int> moved;
        const auto all_preferred = [&](KafkaServer& broker) {
            bool done = true;
            for (const auto& [number, state] : partitions_at(broker)) {
                const bool elected = broker.elect_preferred_leader(number);
                if (elected) {
                    moved.insert(number);
                }
                done = done && !elected && state.leader == state.replicas.at(0);
            }
            return done;
        };
        Proof proof = repeat(all_preferred, stop);
        proof.evidence["partitions_moved"] = moved;
        return proof;
    }

    Proof heal() override { return {.proven = true}; }
};

std::string unless_kafka(const Context& context, const PlannedAction& action, const Settings& params,
                         const std::string& /*node*/) {
    if (action.service != "kafka") {
        return "it is for the service kafka";
    }
    const std::int64_t partitions = context.settings.integer("log.partitions");
    return params.given("partition") && params.integer("partition") >= partitions
               ? fmt::format("the topic has only {}", counted(partitions, "partition"))
               : "";
}

}  // namespace

ActionType move_leader_action() {
    return {.name = "MoveLeader",
            .help = "Makes a broker the leader of one partition of the validators' topic, by an election.",
            .kind = ActionClass::operation,
            .lasts = false,
            .default_target = "role:follower",
            .params = {{"partition", SettingType::integer, "0", "The partition's number."}},
            .obstacle = unless_kafka,
            .make = [](const ActionCall& call) { return std::make_unique<MoveLeader>(call); }};
}

ActionType elect_preferred_leaders_action() {
    return {.name = "ElectPreferredLeaders",
            .help = "Has Kafka give each partition of the validators' topic back to its preferred leader.",
            .kind = ActionClass::operation,
            .lasts = false,
            .obstacle = unless_kafka,
            .make = [](const ActionCall& call) { return std::make_unique<ElectPreferredLeaders>(call); }};
}

}  // namespace failover
