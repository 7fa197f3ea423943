// A workload that is added beside the built-in ones, and that names its own calls.
#include <failover/workload/workload.hpp>

#include "live_fixture.hpp"

namespace failover::workload {
namespace {

// Writes one key before the clients start, and reads it back as its conclusion.
class Bookends final : public Workload {
public:
    Bookends(std::string key, Strings& log) : key_(std::move(key)), log_(log) {}

    Strings kinds() const override { return {"read"}; }
    std::optional<Call> plan_set_up() override { return next_if(0, Call::named("write", key_, "first")); }
    std::optional<Call> plan(Role /*role*/) override { return Call::named("read", key_ + "-other"); }
    std::optional<Call> plan_conclusion() override { return next_if(1, Call::named("read", key_)); }
    void began(const Call& /*call*/) override {}
    void ended(const Call& call) override {
        const std::string entry =
            call.key != key_ ? "work" : std::string(call.f()) + ' ' + to_text(call.value);
        if (call.ok() && (log_.empty() || log_.back() != entry)) {
            log_.push_back(entry);
        }
    }
    Judgement judge(const history::Faults& /*faults*/) override { return {}; }

private:
    std::optional<Call> next_if(int step, Call call) {
        return step_ == step && ++step_ > 0 ? std::optional(std::move(call)) : std::nullopt;
    }

    std::string key_;
    Strings& log_;
    int step_ = 0;
};

class OwnWorkload : public LiveValidatorTest {
protected:
    OwnWorkload() {
        registry.workloads.add({"bookends",
                                "",
                                {"read", "write"},
                                [this](const Context&, const Options&, const std::string& prefix) {
                                    return std::make_unique<Bookends>(prefix + "key", log);
                                }});
    }

    Strings log;
};

TEST_F(OwnWorkload, IsSetUpRunAndConcludedThroughAClientThatHasOnlyTheSingleMethods) {
    configure({"workload=bookends"});
    EXPECT_EQ(outcome_of(task_with(Bug::none)), "pass");
    EXPECT_THAT(log, ElementsAre("write \"first\"", "work", "read \"first\""));
}

TEST_F(OwnWorkload, ThatTheSystemCannotRunIsRefusedWithThoseThatItCan) {
    configure({"workload=set"});
    EXPECT_THAT(
        input_error_of([&] { begin_task(); }),
        HasSubstr("set needs a client that offers add and read; this system's can run bookends, register"));
}

class RefusingClient final : public Client {
public:
    Reply invoke(const Request& request) override {
        return request.f == "write" ? Reply{Outcome::fail, {}, "read-only"} : Client::invoke(request);
    }
};

TEST_F(OwnWorkload, ThatCannotBeSetUpIsInconclusive) {
    register_system(registry, {.name = "stubborn",
                               .title = "Stubborn",
                               .client = [](const auto&...) { return std::make_unique<RefusingClient>(); },
                               .copies = Copies::none});
    configure({"workload=bookends", "client.final.timeout=200ms"});
    validator = registry.validators.at("StubbornDataValidator").make(*context);
    validator->start(1);
    EXPECT_FALSE(validator->await_successes(60s, {}));
    const Judgement judgement = verdict();
    EXPECT_EQ(outcome_of(judgement), "inconclusive too-little-evidence");
    EXPECT_THAT(judgement.worst()->message,
                HasSubstr("could not be set up: write never succeeded: read-only"));
}

TEST(Client, ThrowsForAnOperationThatNeitherFormOffers) {
    RefusingClient client;
    EXPECT_EQ(client.write("k", "v").error, "read-only");
    EXPECT_THROW(client.read("k"), std::logic_error);
    EXPECT_THROW(client.invoke({"transfer"}), std::logic_error);
    EXPECT_EQ(client.write("k", "v").error, "read-only");
}

}  // namespace
}  // namespace failover::workload
