#include <cmath>

#include <failover/base/random.hpp>
#include <failover/load/engine/generator.hpp>
#include <failover/load/run/fault_windows.hpp>
#include <failover/load/workers/messages.hpp>

#include "plans.hpp"

namespace failover::load {
namespace {

RequestCounts tally_of(Micros due, Micros finished, std::optional<Failure> failure = {}) {
    RequestCounts tally;
    tally.add({.due = due, .finished = finished, .failure = failure}, "why");
    return tally;
}

TEST(LoadHistogram, MergedPercentilesAreWithinHalfAPercentOfTheSamples) {
    Random random(7);
    std::array<Slice, 3> workers{};
    std::vector<std::int64_t> samples;
    for (int count = 0; count < 30'000; ++count) {
        samples.push_back(std::llround(std::exp(random.fraction() * 20)));
        Slice& worker = workers.at(random.below(workers.size()));
        worker.samplers.resize(1);
        worker.samplers[0].latency.record(Micros(samples.back()));
    }
    Slice merged;
    for (const Slice& worker : workers) {
        merged.merge(slice_in(slice_message(worker)));
    }
    std::ranges::sort(samples);
    const Histogram latency = merged.total().latency;
    EXPECT_EQ(latency.count(), samples.size());
    EXPECT_EQ(latency.max().count(), samples.back());
    for (std::size_t sixtyfourths = 1; sixtyfourths <= 64; ++sixtyfourths) {
        const auto exact = static_cast<double>(samples[(samples.size() * sixtyfourths + 63) / 64 - 1]);
        EXPECT_NEAR(static_cast<double>(latency.quantile(static_cast<double>(sixtyfourths) / 64).count()),
                    exact, exact * 0.004);
    }
}

TEST(LoadOutage, RunsFromTheLastSuccessToTheNext) {
    OutageMeter meter;
    RequestCounts failing_later = tally_of(10ms, 20ms);
    failing_later.merge(tally_of(30ms, 40ms, Failure::refused));
    meter.add(failing_later, 100ms);
    EXPECT_EQ(meter.add({}, 200ms).length, 180ms);
    const Gap gap = meter.add(tally_of(230ms, 250ms), 300ms);
    EXPECT_EQ(gap.from, 20ms);
    EXPECT_EQ(gap.length, 230ms);
}

TEST(LoadOutage, CountsAHangingRequestButNotIdleTime) {
    OutageMeter meter;
    meter.add(tally_of(0ms, 1ms), 100ms);
    EXPECT_EQ(meter.add({}, 9s).length, 0ms);
    EXPECT_EQ(meter.add(tally_of(10s, 10'002ms), 10'100ms).length, 2ms);
    meter.add({.earliest_due = 11s}, 11'100ms);
    EXPECT_EQ(meter.add(tally_of(14s, 14'001ms), 14'100ms).length, 3001ms);
}

TEST(LoadFaultWindows, KeepOtherFaultsOutOfBeforeAndAfter) {
    FaultWindows windows;
    const std::vector<FaultSpan> faults{
        {1, "a", "", "", 6s, 8s}, {1, "b", "", "", 7s, 9s}, {2, "a", "", "", 10s, 10s}};
    for (std::int64_t index = 0; index < 200; ++index) {
        const Micros now = index * slice_length;
        for (const FaultSpan& fault : faults) {
            if (fault.began == now) {
                windows.note(fault);
            }
        }
        const bool broken = now >= 6s && now < 9s;
        EXPECT_EQ(
            windows.add(index, {tally_of(now, now, broken ? std::optional(Failure::reset) : std::nullopt),
                                slice_length}),
            broken || now == 10s);
    }
    Strings seen;
    for (const Json& fault : windows.all()) {
        for (const char* const phase : {"before", "during", "after"}) {
            seen.push_back(to_text(fault[phase]["errors"]) + "/" + to_text(fault[phase]["requests"]));
        }
    }
    EXPECT_THAT(seen, ElementsAre("0/50", "20/20", "0/10", "0/50", "20/20", "0/10", "0/10", "0/1", "0/50"));
    EXPECT_EQ(windows.of_task(1).size(), 2);
}

TEST(LoadThresholds, EachCanFailARun) {
    Traffic traffic{tally_of(0ms, 50ms), 1s};
    traffic.tally.merge(tally_of(0ms, 1ms, Failure::status));
    const auto kinds = [](const std::vector<Finding>& findings) {
        Strings names;
        std::ranges::transform(findings, std::back_inserter(names), &Finding::kind);
        return names;
    };
    EXPECT_THAT(judge(traffic, {50ms, 0.5, 1}), IsEmpty());
    EXPECT_THAT(kinds(judge(traffic, {49ms, 0.4, 1.1})),
                ElementsAre("load-p99", "load-errors", "load-throughput"));
    EXPECT_EQ(judge({}, {50ms}).at(0).verdict, Verdict::inconclusive);
}

TEST(LoadThresholds, ABreachThatTheGeneratorsStallsExplainIsInconclusive) {
    Traffic traffic{tally_of(0ms, 900ms), 2s};
    traffic.tally.merge(tally_of(0ms, 900ms, Failure::unsent));
    const Thresholds thresholds{100ms, 0.1, 0.9};
    const auto count = [&](Verdict verdict) {
        return std::ranges::count(judge(traffic, thresholds), verdict, &Finding::verdict);
    };
    traffic.starved = traffic.longest_stall = 50ms;
    EXPECT_EQ(count(Verdict::fail), 3);
    traffic.starved = traffic.longest_stall = 1s;
    EXPECT_EQ(count(Verdict::inconclusive), 3);
    EXPECT_THAT(judge(traffic, thresholds).at(0).message, HasSubstr("kept from running"));
    traffic.tally.merge(tally_of(0ms, 1ms, Failure::status));
    EXPECT_EQ(count(Verdict::fail), 1) << "a stall does not make a server answer with an error";
}

class Playback final : public Generator {
public:
    explicit Playback(std::deque<Slice>& slices) : slices_(slices) {}
    void start(Instant /*zero*/) override {}
    void stop() override {}
    std::optional<Slice> take() override {
        if (slices_.empty()) {
            return std::nullopt;
        }
        Slice slice = std::move(slices_.front());
        slices_.pop_front();
        return slice;
    }

private:
    std::deque<Slice>& slices_;
};

TEST(LoadGroup, WaitsForItsSlowestMemberAndLeavesNoGap) {
    std::deque<Slice> quick{{.index = 0, .waiting = 1}, {.index = 3, .waiting = 1, .ended = 300ms}};
    std::deque<Slice> slow;
    GeneratorGroup group;
    group.add(std::make_unique<Playback>(quick));
    group.add(std::make_unique<Playback>(slow));
    EXPECT_FALSE(group.take());
    slow = {{.index = 0, .waiting = 2}, {.index = 1, .waiting = 2, .ended = 100ms}};
    std::vector<std::uint64_t> waiting;
    std::vector<bool> last;
    while (const auto slice = group.take()) {
        waiting.push_back(slice->waiting);
        last.push_back(slice->ended == 300ms);
    }
    EXPECT_THAT(waiting, ElementsAre(3, 2, 0, 1));
    EXPECT_THAT(last, ElementsAre(false, false, false, true));
}

TEST(LoadJob, OpensOnlyWithItsKey) {
    const Job job{plan_of(R"(<load><tcp address="h:1">secret\xff</tcp></load>)"), {1, 3}};
    const std::string key = make_job_key();
    const Json message = job_message(job, key);
    EXPECT_EQ(job_in(message, key).plan.samplers.at(0).request.at(0).at(0).text, "secret\xff");
    const auto& bytes = message["job"].get_binary();
    EXPECT_THAT(std::string(bytes.begin(), bytes.end()), Not(HasSubstr("secret")));
    EXPECT_THAT(input_error_of([&] { job_in(message, make_job_key()); }), HasSubstr("key"));
    EXPECT_THAT(input_error_of([&] { job_in(job_message(job, ""), key); }), HasSubstr("key"));
}

}  // namespace
}  // namespace failover::load
