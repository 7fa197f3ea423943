#include <deque>

#include <failover/workload/registers.hpp>

namespace failover::workload {
namespace {

class KeyScheme final : public Scheme {
public:
    KeyScheme(Options options, std::string prefix)
        : options_(std::move(options)),
          prefix_(std::move(prefix)),
          registers_(prefix_ + "r", options_.operations) {}

    std::optional<Call> plan(Role role) override {
        if (options_.strict && random_.below(4) == 0) {
            return registers_.plan(role, random_);
        }
        return role == Role::writer ? plan_change() : plan_read();
    }

    void began(const Call& call) override {
        if (is_in_ledger(call)) {
            ledger_.began(call);
        }
    }

    void ended(const Call& call) override {
        if (registers_.owns(call)) {
            registers_.ended(call);
        } else if (is_in_ledger(call)) {
            ledger_.ended(call);
            if (call.ok() && call.function != Function::read) {
                note_change(call);
            }
        }
    }

    Strings unsettled_keys() const override { return joined(ledger_.keys(), registers_.keys_in_use()); }

    void settle(const Call& final_read) override {
        if (registers_.owns(final_read)) {
            registers_.ended(final_read);
        } else {
            ledger_.settle(final_read);
        }
    }

    Judgement judge(const history::Faults& faults) override {
        Judgement judgement = judge_tally(ledger_.close(), options_, faults);
        const history::Count broken = registers_.close();
        if (broken.plainest && judgement.findings.empty()) {
            judgement.findings.push_back(finding_of(
                *broken.plainest, counted(broken.count, "register") + " not linearizable", faults));
        }
        if (!registers_.undecided().empty()) {
            judgement.findings.push_back({Verdict::inconclusive, "undecided", registers_.undecided()});
        }
        return judgement;
    }

    Strings take_garbage() override {
        Strings keys{filler_key()};
        for (std::int64_t number = 0; number < keys_made_; ++number) {
            keys.push_back(key_numbered(number));
        }
        return joined(std::move(keys), registers_.all_keys());
    }

private:
    static Strings joined(Strings first, const Strings& second) {
        first.insert(first.end(), second.begin(), second.end());
        return first;
    }

    std::string key_numbered(std::int64_t number) const { return prefix_ + "k" + std::to_string(number); }
    // Written and never read, so that outages are still measured when no new key is wanted.
    std::string filler_key() const { return prefix_ + "filler"; }
    bool is_in_ledger(const Call& call) const { return !registers_.owns(call) && call.key != filler_key(); }

    Call plan_change() {
        if (contains(options_.operations, "delete") && !deletable_.empty() && random_.below(10) == 0) {
            std::swap(deletable_[random_.below(deletable_.size())], deletable_.back());
            Call call{.function = Function::remove, .key = deletable_.back()};
            deletable_.pop_back();
            return call;
        }
        // A key must be remembered until the final read. So in a very long task new keys become ever rarer,
        // and their number grows with the logarithm of its length.
        constexpr std::uint64_t keys_at_full_rate = 20'000;
        const bool new_key = random_.below(++writes_) < keys_at_full_rate;
        return {.function = Function::write,
                .key = new_key ? key_numbered(keys_made_++) : filler_key(),
                .value = "v" + std::to_string(writes_)};
    }

    // The newest change is the one that a lagging node is likeliest to miss.
    std::optional<Call> plan_read() {
        if (recent_.empty()) {
            return std::nullopt;
        }
        const bool newest = random_.below(2) == 0;
        return Call{.key = newest ? recent_.back() : recent_[random_.below(recent_.size())]};
    }

    void note_change(const Call& call) {
        constexpr std::size_t remembered = 128;
        recent_.push_back(call.key);
        if (recent_.size() > remembered) {
            recent_.pop_front();
        }
        if (call.function == Function::write && deletable_.size() < remembered) {
            deletable_.push_back(call.key);
        } else if (call.function == Function::write) {
            deletable_[random_.below(remembered)] = call.key;
        }
    }

    Options options_;
    std::string prefix_;
    Random random_{0};
    history::Ledger ledger_;
    Registers registers_;
    std::uint64_t writes_ = 0;
    std::int64_t keys_made_ = 0;
    std::deque<std::string> recent_;  // whose write or delete was acknowledged
    Strings deletable_;
};

}  // namespace

std::unique_ptr<Scheme> make_key_scheme(const Options& options, std::string prefix) {
    return std::make_unique<KeyScheme>(options, std::move(prefix));
}

}  // namespace failover::workload
