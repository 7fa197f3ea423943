// Many unthrottled clients, compare-and-set, and which keys are read and deleted.
#include <set>

#include <failover/workload/recorder.hpp>

#include "live_fixture.hpp"

namespace failover::workload {
namespace {

TEST_F(LiveValidatorTest, HundredsOfUnthrottledClientsLeaveNoRegisterUndecided) {
    operations = {"delete", "cas", "append"};
    latency = 2ms;
    configure({"client.rate=0", "client.count=32"});
    begin_task();
    store.await_calls(8000);
    fault(Bug::none);
    recover();
    const Judgement judgement = verdict();
    EXPECT_EQ(outcome_of(judgement), "pass") << Json(judgement.findings);
    EXPECT_TRUE(saved_history_holds());
    const history::History saved =
        history::read_history(history_of(1), history::Model::linearizable_register).history;
    const auto is_first_client = [&](const history::Operation& one) {
        return saved.names.to_json(one.process) < 256;
    };
    std::set<history::Symbol> processes;
    for (const history::Operation& operation : saved.operations) {
        if (is_first_client(operation)) {
            processes.insert(operation.process);
        }
    }
    EXPECT_GT(processes.size(), 200);
    EXPECT_EQ(outcome_of(task_with(Bug::forgets_writes)), "fail lost-write");
}

TEST_F(LiveValidatorTest, ALostCompareAndSetFailsAStoreThatPromisesOnlyDurability) {
    operations = {"cas"};
    configure({"client.promise=durable"});
    EXPECT_EQ(outcome_of(task_with(Bug::none)), "pass");
    EXPECT_EQ(outcome_of(task_with(Bug::n2_lags)), "pass");
    const Judgement lossy = task_with(Bug::forgets_cas);
    ASSERT_EQ(outcome_of(lossy), "fail lost-write");
    EXPECT_THAT(to_text(lossy.worst()->witness["lines"]), HasSubstr(" changed "));
    EXPECT_FALSE(saved_history_holds());
}

// Drives a workload from one thread, against a store that acknowledges the delete of an absent key.
class KeySchemeTest : public testing::Test {
protected:
    void begin(const Options& options) {
        workload = make_register_workload(options, "p/");
        recorder_.emplace(*workload, nullptr);
    }

    // Makes one call, and returns it.
    Call turn(Role role) {
        std::optional<Call> call = recorder_->begin(role, 0, "");
        if (!call) {
            return {};
        }
        const std::string key = call->key;
        Reply reply{Outcome::ok};
        if (call->function == Function::read) {
            reply.value = value_of(key);
        } else if (call->function == Function::remove) {
            values.erase(key);
        } else if (call->function == Function::cas && value_of(key) != call->value[0].get<std::string>()) {
            reply.outcome = Outcome::fail;
        } else if (!drops_writes) {
            values[key] = call->function == Function::cas ? call->value[1] : call->value;
        }
        recorder_->end(*call, reply);
        return *call;
    }

    void turns(int count) {
        for (int made = 0; made < count; ++made) {
            turn(Role::writer);
            turn(Role::reader);
        }
    }

    Judgement judge() {
        FinalRead final_read;
        for (const std::string& key : workload->unsettled_keys()) {
            final_read.values[key] = value_of(key);
        }
        recorder_->settle(final_read, 1);
        return workload->judge({});
    }

    std::unique_ptr<Workload> workload;
    std::map<std::string, std::string> values;
    bool drops_writes = false;

private:
    std::optional<std::string> value_of(const std::string& key) const {
        return values.contains(key) ? std::optional(values.at(key)) : std::nullopt;
    }

    std::optional<Recorder> recorder_;
};

TEST_F(KeySchemeTest, ADeleteThatAlwaysSucceedsExcusesNoLostWrite) {
    begin({.operations = {"delete"}});
    turns(300);
    EXPECT_LT(values.size(), 280) << "no key was deleted";
    // This lets a delete pass whose key has already been read.
    turn(Role::writer);
    const std::int64_t wiped = std::ssize(std::exchange(values, {}));
    turns(3000);
    EXPECT_EQ(judge().figures["lost_writes"], wiped);
}

TEST_F(KeySchemeTest, ReadersAskForKeysOfTheWholeTask) {
    begin({});
    turns(2000);
    int oldest_tenth = 0;
    for (int read = 0; read < 1000; ++read) {
        oldest_tenth += std::stoi(turn(Role::reader).key.get<std::string>().substr(3)) < 200 ? 1 : 0;
    }
    EXPECT_GT(oldest_tenth, 10);
}

TEST_F(KeySchemeTest, EveryWriteOfALongTaskIsJudged) {
    begin({.operations = {"cas"}, .pace = 20ms});
    turns(25'000);
    EXPECT_FALSE(values.contains("p/filler"));
    drops_writes = true;
    std::int64_t dropped = 0;
    for (int write = 0; write < 100; ++write) {
        dropped += turn(Role::writer).ok() ? 1 : 0;
    }
    drops_writes = false;
    turns(1000);
    const Judgement judgement = judge();
    EXPECT_EQ(judgement.figures["lost_writes"], dropped);
    EXPECT_EQ(judgement.figures["stale_reads"], 0);
}

}  // namespace
}  // namespace failover::workload
