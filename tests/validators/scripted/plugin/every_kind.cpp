// One component of each kind, each of which leaves a trace in the results. Systems: see conf/plugin.
#include <failover/core/offers.hpp>
#include <failover/core/plugin.hpp>

namespace failover {
namespace {

class Wave final : public Action {
public:
    std::string doing(const std::string& whom) const override { return "waving at " + whom; }
    Proof inject(const std::stop_token& /*stop*/) override { return {.proven = true}; }
    Proof heal() override { return {.proven = true}; }
};

class LastOffer final : public Policy {
public:
    explicit LastOffer(Offers offers) : offers_(std::move(offers)) {}

    std::optional<Task> next() override { return offers_.back().task; }

private:
    Offers offers_;
};

class SecondLeads final : public ClusterChecker {
public:
    Members members() override { return {{"idle", "n2", true, {"leader"}}}; }
    Health check() override { return {}; }
};

class Grumbler final : public DataValidator {
public:
    explicit Grumbler(const Context& context) : grumble_(context.settings.text("grumble")) {
        if (grumble_.empty()) {
            throw InputError("Grumbler needs a grumble");
        }
    }

    void start(std::int64_t /*task*/) override {}
    bool await_successes(Duration /*timeout*/, const std::stop_token& /*stop*/) override { return true; }
    void stop() override {}
    Judgement verdict(const Timeline& /*timeline*/, const std::stop_token& /*stop*/) override {
        return {{{Verdict::fail, "grumble", grumble_}}};
    }

private:
    std::string grumble_;
};

class TaskCounter final : public ExternalTool {
public:
    bool judges() const override { return false; }
    void start() override {}
    void task_began(std::int64_t /*task*/) override { ++tasks_; }
    Judgement finish(const std::stop_token& /*stop*/) override { return {.figures = {{"counted", tasks_}}}; }

private:
    int tasks_ = 0;
};

Offers waves(const Context& /*context*/) {
    return {offer_of("Wave", "idle", "n1"), offer_of("Wave", "idle", "role:leader")};
}

}  // namespace

FAILOVER_PLUGIN(registry) {
    registry.actions.add({.name = "Wave", .kind = ActionClass::operation, .make = [](const ActionCall&) {
                              return std::make_unique<Wave>();
                          }});
    registry.providers.add(provider_of("Waves", "", waves));
    registry.policies.add({"LastOffer", "", {}, [](const Context&, const Offers& offers, std::uint64_t) {
                               return std::make_unique<LastOffer>(offers);
                           }});
    registry.checkers.add(
        {"SecondLeads", "", {}, [](const Context&) { return std::make_unique<SecondLeads>(); }});
    registry.systems.add({.name = "walrus", .title = "Walrus", .service = "idle"});
    registry.checkers.add(
        {"WalrusClusterCheker", "", {}, [](const Context&) { return std::make_unique<SecondLeads>(); }});
    registry.validators.add({"Grumbler", "", {{"grumble"}}, [](const Context& context) {
                                 return std::make_unique<Grumbler>(context);
                             }});
    registry.tools.add(
        {"TaskCounter", "", {}, [](const Context&) { return std::make_unique<TaskCounter>(); }});
}

}  // namespace failover
