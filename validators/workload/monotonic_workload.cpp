#include <failover/history/monotonic.hpp>
#include <failover/workload/workload.hpp>

namespace failover::workload {
namespace {

class MonotonicWorkload final : public Workload {
public:
    Strings kinds() const override { return {"next"}; }
    std::optional<Call> plan(Role /*role*/) override { return Call{.function = Function::next}; }

    void began(const Call& call) override { sequence_.began(call.invoked); }

    void ended(const Call& call) override {
        numbers_ += call.ok() ? 1 : 0;
        if (auto violation = sequence_.ended(call)) {
            violations_.add(1, std::move(*violation));
        }
    }

    bool judges_unfinished() const override { return true; }

    Judgement judge(const history::Faults& faults) override {
        const history::Count found = std::exchange(violations_, {});
        Judgement judgement{.figures = {{"numbers", std::exchange(numbers_, 0)},
                                        {"numbers_out_of_order", found.count},
                                        {"headline", "{numbers:number} in order"}}};
        if (found.plainest) {
            judgement.findings.push_back(finding_of(
                *found.plainest, counted(found.count, "number") + " repeated or out of order", faults));
        }
        return judgement;
    }

private:
    history::Sequence sequence_;
    history::Count violations_;
    std::int64_t numbers_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_monotonic_workload() {
    return std::make_unique<MonotonicWorkload>();
}

}  // namespace failover::workload
