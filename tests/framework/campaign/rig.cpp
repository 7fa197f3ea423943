#include "rig.hpp"

#include <failover/actions/actions.hpp>
#include <failover/campaign/campaign.hpp>
#include <failover/core/offers.hpp>
#include <failover/policies/policies.hpp>

namespace failover {
namespace {

class ToyAction final : public Action {
public:
    ToyAction(Rig& rig, ActionCall call) : rig_(rig), call_(std::move(call)) {}

    std::string doing(const std::string& whom) const override { return "toying with " + whom; }
    Strings out_of_action() const override {
        return call_.params.text("disables") == "false" ? Strings() : call_.nodes;
    }

    Proof inject(const std::stop_token& /*stop*/) override {
        EXPECT_FALSE(read_journal(rig_.journal()).back().placements.empty()) << "the journal comes first";
        rig_.record("+" + call_.params.text("tag") + "@" + join(call_.nodes, ","));
        return step("inject");
    }

    void hold() override { step("hold"); }

    Proof heal() override {
        rig_.record("-" + call_.params.text("tag"));
        return call_.params.text("breaks") == "lapse" ? Proof{true, {{"lapsed", "it was gone"}}}
                                                      : step("heal");
    }

private:
    Proof step(const std::string& name) const {
        if (call_.params.text("breaks") == name) {
            throw std::runtime_error(name + " broke");
        }
        Proof proof{.proven = true};
        if (call_.params.given("contact")) {
            proof.evidence["contact"] = std::stoi(call_.params.text("contact"));
        }
        return proof;
    }

    Rig& rig_;
    ActionCall call_;
};

class ToyChecker final : public ClusterChecker {
public:
    explicit ToyChecker(const Rig& rig) : rig_(rig) {}

    Strings role_names() const override { return {"leader", "follower"}; }
    Health check() override { return {rig_.problem()}; }

    Members members() override {
        Members members;
        for (const Node& node : rig_.nodes.nodes) {
            members.push_back({"db", node.name, true, {node.name == rig_.leader ? "leader" : "follower"}});
        }
        rig_.edit_members(members);
        return members;
    }

private:
    const Rig& rig_;
};

class ToyProvider final : public ActionProvider {
public:
    explicit ToyProvider(const Rig& rig) : rig_(rig) {}

    Offers offers() override {
        Offers offers;
        for (const auto& params : rig_.offered) {
            offers.emplace_back(offer_of("Toy", "", "n1")).task.actions[0].params = params;
        }
        return offers;
    }

private:
    const Rig& rig_;
};

class ToyValidator final : public DataValidator {
public:
    explicit ToyValidator(const Rig& rig) : rig_(rig) {}

    void start(std::int64_t /*task*/) override {}
    bool await_successes(Duration /*timeout*/, const std::stop_token& /*stop*/) override { return true; }
    void stop() override {}
    Judgement verdict(const Timeline& timeline, const std::stop_token& /*stop*/) override {
        return rig_.judge(timeline);
    }

private:
    const Rig& rig_;
};

}  // namespace

Rig::Rig() {
    register_null_components(registry_);
    register_actions(registry_);
    register_policies(registry_);
    registry_.actions.add(
        {.name = "Toy",
         .params = {{"tag"}, {"breaks"}, {"contact"}, {"disables"}},
         .make = [this](const ActionCall& call) { return std::make_unique<ToyAction>(*this, call); }});
    registry_.providers.add(
        {"ToyProvider", "", {}, [this](const Context&) { return std::make_unique<ToyProvider>(*this); }});
    registry_.checkers.add(
        {"ToyChecker", "", {}, [this](const Context&) { return std::make_unique<ToyChecker>(*this); }});
    registry_.validators.add(
        {"ToyValidator", "", {}, [this](const Context&) { return std::make_unique<ToyValidator>(*this); }});
}

void Rig::record(const std::string& step) {
    const std::scoped_lock lock(mutex_);
    steps_.push_back(step);
}

Strings Rig::steps() const {
    const std::scoped_lock lock(mutex_);
    return steps_;
}

Strings Rig::notes() const {
    const std::scoped_lock lock(mutex_);
    return notes_;
}

void Rig::emit(std::string_view kind, Json fields) {
    if (kind == "fault_applied") {
        on_fault(*campaign_);
    }
    const std::scoped_lock lock(mutex_);
    if (kind == "task_planned") {
        plans_.push_back(fields.at("actions"));
    } else if (kind == "note") {
        notes_.push_back(fields.at("message"));
    }
    fields["event"] = kind;
    tally_.add(fields);
}

void Rig::with_campaign(const std::string& content, const Strings& overrides, void (Campaign::*what)()) {
    std::string file = "<configuration>";
    for (const std::string property :
         {"cluster.checker' value='ToyChecker", "data.validator' value='ToyValidator",
          "action.provider' value='FileActionProvider", "policy' value='OneByOneActionPolicy",
          "rounds' value='1", "task.period' value='0", "action.duration' value='10ms"}) {
        file += "<property name='" + property + "'/>";
    }
    write_file(dir_ / "Failover.xml", file + content + "</configuration>");
    run_dir_ = dir_ / std::to_string(++runs_);
    fs::create_directory(run_dir_);
    steps_.clear();
    notes_.clear();
    plans_.clear();
    tally_ = {};

    const Config config = Config::load(dir_ / "Failover.xml", overrides);
    const Settings settings = config.settings(campaign_settings() + registry_.settings());
    const Context context{config, settings, nodes, registry_, *this, this, run_dir_, "rig"};
    Campaign campaign(context);
    campaign_ = &campaign;
    (campaign.*what)();
}

Json Rig::run(const std::string& content, const Strings& overrides) {
    with_campaign(content, overrides, &Campaign::run);
    return tally_.result();
}

std::vector<Json> Rig::dry_run(const std::string& content, const Strings& overrides) {
    with_campaign(content, overrides, &Campaign::dry_run);
    return plans_;
}

}  // namespace failover
