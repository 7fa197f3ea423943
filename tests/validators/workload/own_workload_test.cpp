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
        if (step_ != step) {
            return std::nullopt;
        }
        ++step_;
        return call;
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
        HasSubstr("set needs a client that offers add, read; this system can run only bookends, register"));
}

// Reads one key, and makes whichever mistake the test has set up.
struct Mistaken final : Workload {
    Strings kinds() const override { return needed; }
    std::optional<Call> plan(Role /*role*/) override { return Call::named("read", "key"); }
    std::optional<Call> plan_conclusion() override { return endless ? plan(Role::reader) : std::nullopt; }
    void began(const Call& /*call*/) override {}
    void ended(const Call& /*call*/) override {}
    Judgement judge(const history::Faults& /*faults*/) override { return judged(); }

    Strings needed{"read"};
    bool endless = false;
    std::function<Judgement()> judged = [] { return Judgement{{{Verdict::fail, "gone", "it is gone"}}}; };
};

class MistakenWorkload : public LiveValidatorTest {
protected:
    MistakenWorkload() {
        registry.workloads.add(
            {"mine", "", {"read"}, [this](const auto&...) { return std::make_unique<Mistaken>(model); }});
        configure({"workload=mine", "client.final.timeout=20ms"});
    }

    Mistaken model;
};

TEST_F(MistakenWorkload, IsNotJudgedUnlessItWasConcluded) {
    EXPECT_EQ(outcome_of(task_with(Bug::none)), "fail gone");
    begin_task();
    EXPECT_EQ(outcome_of(verdict()), "inconclusive too-little-evidence");
    model.endless = true;
    EXPECT_THAT(task_with(Bug::none).worst()->message, HasSubstr("mine still planned calls after 200ms"));
}

TEST_F(MistakenWorkload, WhoseJudgementMakesNoSenseIsAnErrorThatNamesIt) {
    const std::vector<std::pair<Judgement, std::string>> cases{
        {{{{Verdict::fail, "gone", ""}}}, "needs a kind and a message"},
        {{{{Verdict::fail, "gone", "it is gone", {{"lines", "one"}}}}}, "list of strings"},
        {{.figures = Json::array()}, "must be an object"},
        {{.figures = {{"headline", "{swpas:swap}"}, {"swaps", 3}}}, "names swpas"},
        {{.figures = {{"lost_writes", 3}}}, "gives no finding"}};
    for (const auto& mistake : cases) {
        model.judged = [&] { return mistake.first; };
        const Judgement judgement = task_with(Bug::none);
        EXPECT_EQ(outcome_of(judgement), "error validator-error");
        EXPECT_THAT(judgement.worst()->message,
                    testing::AllOf(HasSubstr("workload mine"), HasSubstr(mistake.second)));
    }
}

TEST_F(MistakenWorkload, ThatNeverPlansAKindIsToldSo) {
    model.needed = {"raed"};
    model.judged = [] { return Judgement(); };
    validator = registry.validators.at("MemoryDataValidator").make(*context);
    validator->start(1);
    store.await_calls(100);
    timeline.recovered = Clock::now();
    EXPECT_THAT(verdict().worst()->message, HasSubstr("no call of the kind raed, but some of the kind read"));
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
