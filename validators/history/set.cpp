#include <unordered_map>

#include <failover/history/set.hpp>

namespace failover::history {
namespace {

class SetCheck {
public:
    SetCheck(const History& history, const Operations& operations) : history_(history) {
        for (const Operation* operation : operations) {
            if (operation->function == Function::add) {
                note_add(*operation);
            } else if (operation->ok()) {
                reads_.push_back(operation);
                for (const Symbol value : history.lists[operation->value]) {
                    elements_[value].confirm(*operation);
                }
            }
        }
        for (const auto& [value, element] : elements_) {
            if (element.proof != nullptr) {
                proven_.emplace_back(element.proof->completed, value);
            }
        }
        std::ranges::sort(proven_);
    }

    std::optional<Violation> first_violation() {
        for (const Operation* read : reads_) {
            if (auto violation = check(*read)) {
                return violation;
            }
        }
        return std::nullopt;
    }

private:
    struct Member {
        const Operation* add = nullptr;    // the first that did not fail, or else one that did
        const Operation* proof = nullptr;  // the add or read that first showed it to be in the set
        const Operation* last_reader = nullptr;

        void confirm(const Operation& operation) {
            if (proof == nullptr || operation.completed < proof->completed) {
                proof = &operation;
            }
        }
    };

    void note_add(const Operation& add) {
        Member& element = elements_[add.value];
        if (element.add == nullptr || element.add->completion == Completion::fail) {
            element.add = &add;
        }
        if (add.ok()) {
            element.confirm(add);
        }
    }

    std::optional<Violation> check(const Operation& read) {
        for (const Symbol value : history_.lists[read.value]) {
            Member& element = elements_[value];
            const Operation* const add = element.add;
            if (add == nullptr || add->completion == Completion::fail || read.precedes(*add)) {
                return violation(Anomaly::value_never_written, value, {add, &read});
            }
            if (std::exchange(element.last_reader, &read) == &read) {
                return violation(Anomaly::duplicate, value, {add, &read});
            }
        }
        // Each turn but the last finds one of the read's own elements, which bounds the work.
        for (const auto& [position, value] : proven_) {
            if (position > read.invoked) {
                break;
            }
            if (elements_[value].last_reader != &read) {
                return missing(value, read);
            }
        }
        return std::nullopt;
    }

    Violation missing(Symbol value, const Operation& read) {
        const Member& element = elements_[value];
        if (element.add != nullptr && !element.add->precedes(read) &&
            element.proof->function == Function::read) {
            return violation(Anomaly::went_backwards, value, {element.add, element.proof, &read});
        }
        const bool there_in_the_end = contains(history_.lists[reads_.back()->value], value);
        const bool acknowledged = element.add != nullptr && element.add->precedes(read);
        return violation(there_in_the_end ? Anomaly::stale_read : Anomaly::lost_write, value,
                         {acknowledged ? element.add : element.proof, &read});
    }

    Violation violation(Anomaly kind, Symbol value, Operations witness) const {
        std::erase(witness, nullptr);
        return {kind, history_.unpack(witness), history_.values.to_json(value)};
    }

    const History& history_;
    Operations reads_;
    std::unordered_map<Symbol, Member> elements_;
    std::vector<std::pair<Position, Symbol>> proven_;  // by when
};

}  // namespace

std::optional<Violation> check_set(const History& history, const Operations& operations) {
    return SetCheck(history, operations).first_violation();
}

}  // namespace failover::history
