// Tasks of the live validator, against the store in memory.
#pragma once

#include <failover/history/check.hpp>
#include <failover/history/reader.hpp>
#include <failover/history/unobserved.hpp>

#include "store.hpp"

namespace failover::workload {

class LiveValidatorTest : public StoreTest {
protected:
    void begin_task() {
        timeline = {.task = ++tasks_};
        validator = registry.validators.at("MemoryDataValidator").make(*context);
        validator->start(timeline.task);
        ASSERT_TRUE(validator->await_successes(60s, {}));
    }

    // Lasts for at least `length`, and until enough calls have met the bug.
    void fault(Bug bug, Duration length = 0s) {
        const Instant began = Clock::now();
        store.plant(bug);
        sleep_for(length);
        store.await_calls(800);
        store.plant(Bug::none);
        timeline.faults.push_back({.description = "breaking n2", .began = began, .ended = Clock::now()});
    }

    void recover() {
        timeline.recovered = Clock::now();
        ASSERT_TRUE(validator->await_successes(60s, {}));
        validator->stop();
    }

    Judgement verdict(const std::stop_token& stop = {}) { return validator->verdict(timeline, stop); }

    Judgement task_with(Bug bug, Duration length = 0s) {
        begin_task();
        fault(bug, length);
        recover();
        return verdict();
    }

    fs::path history_of(std::int64_t task) const {
        return run_dir / "history" / (std::to_string(task) + ".jsonl");
    }

    // What `failover check` would say of the last task.
    bool saved_history_holds(history::Model model = history::Model::linearizable_register) const {
        const history::SavedHistory saved = history::read_history(history_of(timeline.task), model);
        EXPECT_THAT(saved.warnings, IsEmpty());
        EXPECT_EQ(saved.history.faults.size(), timeline.faults.size());
        const history::CheckResult result = history::check(saved.history);
        EXPECT_EQ(result.undecided, "");
        EXPECT_EQ(history::find_unobserved(saved.history).description, "");
        return !result.violation;
    }

    std::unique_ptr<DataValidator> validator;
    Timeline timeline;

private:
    std::int64_t tasks_ = 0;
};

}  // namespace failover::workload
