#include <deque>
#include <set>
#include <unordered_map>

#include <failover/workload/overwrites.hpp>
#include <failover/workload/registers.hpp>
#include <failover/workload/values.hpp>

namespace failover::workload {
namespace {

class RegisterWorkload final : public Workload {
public:
    RegisterWorkload(Options options, std::string prefix)
        : options_(std::move(options)),
          prefix_(std::move(prefix)),
          keys_at_full_rate_(options_.values_in(std::size_t{16} << 20, 64, 20'000)),
          cas_(contains(options_.operations, "cas")),
          deletes_(contains(options_.operations, "delete")),
          registers_(prefix_ + "r", options_),
          overwrites_(prefix_ + "c", options_) {}

    std::optional<Call> plan(Role role) override {
        if (options_.strict && random_.below(4) == 0 && registers_.has_room()) {
            return registers_.plan(role, random_);
        }
        return role == Role::writer ? plan_change() : plan_read();
    }

    Json value_read_at(const std::string& key, const std::optional<std::string>& reply) const override {
        return reply ? Json(short_value(key, *reply)) : Json();
    }

    void began(const Call& call) override {
        if (overwrites_.owns(call)) {
            overwrites_.began(call);
        } else if (is_in_ledger(call)) {
            ledger_.began(call);
        }
    }

    void ended(const Call& call) override {
        if (registers_.owns(call)) {
            registers_.ended(call);
        } else if (overwrites_.owns(call)) {
            overwrites_.ended(call);
        } else if (is_in_ledger(call)) {
            ledger_.ended(call);
            if (call.ok() && call.function != Function::read) {
                note_change(call);
            } else if (call.ok() && call.key == checked_ && !call.value.is_null()) {
                to_delete_ = std::exchange(checked_, {});
            }
        }
        // A server may just have crashed, and lost the key since it was read.
        if (call.completion == history::Completion::info) {
            checked_ = to_delete_ = Json();
        }
    }

    Strings unsettled_keys() const override {
        return joined(joined(ledger_.keys(), overwrites_.keys()), registers_.keys_in_use());
    }

    void settle(const Call& final_read) override {
        if (final_read.value.is_null()) {
            absent_.insert(final_read.key.get<std::string>());
        }
        if (registers_.owns(final_read)) {
            registers_.ended(final_read);
        } else if (overwrites_.owns(final_read)) {
            overwrites_.settle(final_read);
        } else {
            ledger_.settle(final_read);
            if (const auto write = acknowledged_at_.find(final_read.key.get<std::string>());
                write != acknowledged_at_.end() && !final_read.value.is_null()) {
                lasting_.push_back(write->second);
            }
        }
    }

    std::vector<Time> lasting_writes() const override { return lasting_; }
    bool judges_unfinished() const override { return true; }

    Judgement judge(const history::Faults& faults) override {
        history::Tally tally = ledger_.close();
        overwrites_.close(tally);
        Judgement judgement = judge_tally(tally, options_, faults);
        const history::Count broken = registers_.close();
        if (broken.plainest && judgement.findings.empty()) {
            const std::string damage = registers_.damage().empty() ? "" : " (" + registers_.damage() + ")";
            judgement.findings.push_back(finding_of(
                *broken.plainest, counted(broken.count, "register") + " not linearizable" + damage, faults));
        }
        if (!registers_.undecided().empty()) {
            judgement.findings.push_back({Verdict::inconclusive, "undecided", registers_.undecided()});
        }
        return judgement;
    }

    Strings take_garbage() override {
        Strings keys;
        for (std::int64_t number = 0; number < keys_made_; ++number) {
            keys.push_back(key_numbered(number));
        }
        keys = joined(joined(std::move(keys), overwrites_.keys()), registers_.all_keys());
        keys.push_back(filler_key());
        // A client may give up at the first key that it cannot delete, so the absent ones come last.
        std::ranges::stable_partition(keys,
                                      [this](const std::string& key) { return !absent_.contains(key); });
        return keys;
    }

private:
    static Strings joined(Strings first, const Strings& second) {
        first.insert(first.end(), second.begin(), second.end());
        return first;
    }

    std::string key_numbered(std::int64_t number) const { return prefix_ + "k" + std::to_string(number); }
    // Written and never read, so that outages are still measured when no other key can be had.
    std::string filler_key() const { return prefix_ + "filler"; }
    bool is_in_ledger(const Call& call) const {
        return call.key.get_ref<const std::string&>()[prefix_.size()] == 'k';
    }

    // A key must be remembered until the final read. So in a very long task new keys become ever rarer, and
    // their number grows with the logarithm of its length.
    bool wants_new_key() {
        return random_.below(writes_ + 1) < keys_at_full_rate_ && (!cas_ || random_.below(8) != 0);
    }

    Call plan_change() {
        if (!to_delete_.is_null()) {
            return {.function = Function::remove, .key = std::exchange(to_delete_, {})};
        }
        const bool new_key = wants_new_key();
        ++writes_;
        if (auto overwrite = new_key ? std::nullopt : overwrites_.plan_change(random_)) {
            return std::move(*overwrite);
        }
        deletes_due_ = deletes_due_ || (deletes_ && random_.below(9) == 0);
        return {.function = Function::write,
                .key = new_key ? key_numbered(keys_made_++) : filler_key(),
                .value = sized_value("v" + std::to_string(writes_), options_.value_sizes)};
    }

    std::optional<Call> plan_read() {
        // A key is deleted only just after a read has shown it. Some systems acknowledge the delete of an
        // absent key, which would excuse a write that was lost.
        if (!deletable_.empty() && std::exchange(deletes_due_, false)) {
            std::swap(deletable_[random_.below(deletable_.size())], deletable_.back());
            checked_ = std::move(deletable_.back());
            deletable_.pop_back();
            return Call{.key = checked_};
        }
        if (auto read = wants_new_key() ? std::nullopt : overwrites_.plan_read(random_)) {
            return read;
        }
        if (recent_.empty()) {
            return std::nullopt;
        }
        // The newest change is the one that a lagging node is likeliest to miss.
        switch (random_.below(4)) {
            case 0:
                return Call{.key = key_numbered(static_cast<std::int64_t>(random_.below(keys_made_)))};
            case 1:
                return Call{.key = recent_[random_.below(recent_.size())]};
            default:
                return Call{.key = recent_.back()};
        }
    }

    void note_change(const Call& call) {
        constexpr std::size_t remembered = 128;
        if (call.function == Function::write) {
            acknowledged_at_.emplace(call.key.get<std::string>(), call.ended.value_or(Time()));
        }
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
    std::size_t keys_at_full_rate_;
    bool cas_;
    bool deletes_;
    Random random_{0};
    history::Ledger ledger_;
    Registers registers_;
    Overwrites overwrites_;
    std::uint64_t writes_ = 0;
    std::int64_t keys_made_ = 0;
    std::deque<std::string> recent_;  // whose write or delete was acknowledged
    Strings deletable_;
    std::set<std::string> absent_;                           // from the final read
    std::unordered_map<std::string, Time> acknowledged_at_;  // of the keys that are written once
    std::vector<Time> lasting_;
    bool deletes_due_ = false;
    Json checked_;    // the key that is being read in order to be deleted, or null
    Json to_delete_;  // the key that such a read has shown, or null
};

}  // namespace

std::unique_ptr<Workload> make_register_workload(const Options& options, std::string prefix) {
    return std::make_unique<RegisterWorkload>(options, std::move(prefix));
}

}  // namespace failover::workload
