#include <map>
#include <set>

#include <failover/base/random.hpp>
#include <failover/workload/workload.hpp>

namespace failover::workload {
namespace {

using history::Anomaly;

// Every read returns a whole set, so each set takes only a few elements before the next is begun.
class SetWorkload final : public Workload {
public:
    SetWorkload(Options options, std::string prefix)
        : options_(std::move(options)), prefix_(std::move(prefix)) {}

    std::optional<Call> plan(Role role) override {
        constexpr std::int64_t elements_per_set = 50;
        // As with keys, new elements become ever rarer in a very long task.
        constexpr std::uint64_t elements_at_full_rate = 20'000;
        if (role == Role::reader) {
            return newest_.empty() ? std::nullopt : std::optional(Call{.key = newest_});
        }
        if (random_.below(++adds_) >= elements_at_full_rate) {
            return Call{.function = Function::add, .key = filler_key(), .value = "filler"};
        }
        const std::int64_t number = elements_made_++;
        return Call{.function = Function::add,
                    .key = prefix_ + "s" + std::to_string(number / elements_per_set),
                    .value = "e" + std::to_string(number)};
    }

    Json value_read(const std::optional<std::string>& reply) const override {
        return split(reply.value_or(""));
    }

    void began(const Call& call) override {
        if (call.function == Function::add && call.key != filler_key()) {
            sets_[call.key].members[call.value].add = call;
        }
    }

    void ended(const Call& call) override {
        if (call.function == Function::read && call.ok()) {
            saw(sets_.at(call.key), call);
        } else if (call.function == Function::add && call.key != filler_key()) {
            sets_.at(call.key).members.at(call.value).add = call;
            tally_.acknowledged += call.ok() ? 1 : 0;
            newest_ = call.ok() ? call.key.get<std::string>() : newest_;
        }
    }

    Strings unsettled_keys() const override {
        Strings keys;
        for (const auto& [key, unused] : sets_) {
            keys.push_back(key);
        }
        return keys;
    }

    void settle(const Call& final_read) override {
        Set& set = sets_.at(final_read.key);
        note_elements(set, final_read);
        for (auto& [element, member] : set.members) {
            const bool present = contains(final_read.value, element);
            if (member.add.completion == history::Completion::info) {
                ++(present ? tally_.unknown_present : tally_.unknown_absent);
            }
            if (member.add.ok() && !present) {
                member.lost = true;
                tally_.note_lost_at(member.add.ended);
                tally_.lost.add(1, {Anomaly::lost_write, {member.add, final_read}, element});
            } else if (member.add.ok()) {
                lasting_.push_back(*member.add.ended);
            } else if (member.sighting && !present) {
                count_regress(element, member, final_read);
            }
        }
    }

    std::vector<Time> lasting_writes() const override { return lasting_; }
    bool judges_unfinished() const override { return true; }

    Judgement judge(const history::Faults& faults) override {
        for (const auto& [key, set] : sets_) {
            count_misses(set);
            count_unwritten(set);
        }
        Judgement judgement = judge_tally(tally_, options_, faults);
        if (repeats_.plainest) {
            judgement.findings.push_back(finding_of(
                *repeats_.plainest, counted(repeats_.count, "read") + " showed an element twice", faults));
        }
        return judgement;
    }

    Strings take_garbage() override {
        Strings keys = unsettled_keys();
        keys.push_back(filler_key());
        return keys;
    }

private:
    struct Entry {
        Call add;
        std::shared_ptr<const Call> sighting;  // the first read that showed it before it was acknowledged
        bool lost = false;
    };

    struct Misses {
        std::int64_t reads = 0;
        Call first;
    };

    struct Set {
        std::map<std::string, Entry> members;
        std::map<Strings, Misses> misses;  // by the acknowledged elements that were missed
        std::optional<history::Violation> foreign;
    };

    std::string filler_key() const { return prefix_ + "filler"; }

    void note_elements(Set& set, const Call& read) {
        std::shared_ptr<const Call> kept;
        std::set<std::string> shown;
        bool repeated = false;
        for (const std::string& element : read.value.get<Strings>()) {
            const auto found = set.members.find(element);
            if (found == set.members.end()) {
                set.foreign =
                    set.foreign.value_or(history::Violation{Anomaly::value_never_written, {read}, element});
            } else if (!shown.insert(element).second && !std::exchange(repeated, true)) {
                repeats_.add(1, {Anomaly::duplicate, {found->second.add, read}, element});
            } else if (!found->second.add.ok() && !found->second.sighting) {
                found->second.sighting = kept = kept ? kept : std::make_shared<const Call>(read);
            }
        }
    }

    void saw(Set& set, const Call& read) {
        note_elements(set, read);
        const std::set<std::string> shown = read.value;
        Strings missed;
        for (const auto& [element, member] : set.members) {
            if (shown.contains(element)) {
                continue;
            }
            if (member.add.precedes(read)) {
                missed.push_back(element);
            } else if (member.sighting && member.sighting->precedes(read)) {
                count_regress(element, member, read);
            }
        }
        if (!missed.empty()) {
            ++set.misses.try_emplace(missed, Misses{.first = read}).first->second.reads;
        }
    }

    void count_regress(const std::string& element, const Entry& member, const Call& read) {
        tally_.inconsistent.add(1, {Anomaly::went_backwards, {member.add, *member.sighting, read}, element});
    }

    // A read that missed only what is lost in the end is part of that loss.
    void count_misses(const Set& set) {
        for (const auto& [elements, misses] : set.misses) {
            const auto lasted = std::ranges::find_if(
                elements, [&](const std::string& element) { return !set.members.at(element).lost; });
            if (lasted != elements.end()) {
                tally_.stale.add(misses.reads,
                                 {Anomaly::stale_read, {set.members.at(*lasted).add, misses.first}, *lasted});
            }
        }
    }

    void count_unwritten(const Set& set) {
        std::optional<history::Violation> found = set.foreign;
        for (const auto& [element, member] : set.members) {
            if (!found && member.sighting && member.add.completion == history::Completion::fail) {
                found = {Anomaly::value_never_written, {member.add, *member.sighting}, element};
            }
        }
        if (found) {
            tally_.unwritten.add(1, std::move(*found));
        }
    }

    Options options_;
    std::string prefix_;
    Random random_{0};
    std::uint64_t adds_ = 0;
    std::int64_t elements_made_ = 0;
    std::string newest_;  // the set that last acknowledged an element
    std::map<std::string, Set> sets_;
    history::Tally tally_;
    history::Count repeats_;
    std::vector<Time> lasting_;
};

}  // namespace

std::unique_ptr<Workload> make_set_workload(const Options& options, std::string prefix) {
    return std::make_unique<SetWorkload>(options, std::move(prefix));
}

}  // namespace failover::workload
