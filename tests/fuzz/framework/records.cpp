#include <failover/base/error.hpp>
#include <failover/history/check.hpp>
#include <failover/history/reader.hpp>
#include <failover/record/journal.hpp>
#include <tests/fuzz/framework/trials.hpp>

#include "../../validators/history/brute_force.hpp"

namespace failover::fuzz {
namespace {

using namespace history;

std::optional<History> history_in(std::string_view text, Model model) {
    try {
        return read_history(scratch_file(text), model).history;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

// The brute-force model appends to strings only.
bool suits_brute_force(const std::vector<Call>& calls) {
    const auto is_text = [](const Call& call) { return call.value.is_string() || call.value.is_null(); };
    return calls.size() <= 6 && (std::ranges::count(calls, Function::append, &Call::function) == 0 ||
                                 std::ranges::all_of(calls, is_text));
}

void judge(const History& saved) {
    const CheckResult result = check(saved, {.time_limit = 2s});
    if (!result.undecided.empty()) {
        return;
    }
    if (result.violation) {
        require(result.violation->explain(saved.faults).size() > 1, "a violation is explained");
        const auto witness = history_in(text_of(result.violation->witness), saved.model);
        require(witness && check(*witness).violation, "a witness is a history that fails by itself");
    }
    bool holds = true;
    for (const Operations& key : saved.by_key()) {
        const std::vector<Call> calls = saved.unpack(key);
        if (!suits_brute_force(calls)) {
            return;
        }
        holds = holds && holds_by_brute_force(saved.model, calls);
    }
    require(holds == !result.violation, "the verdict is that of trying every order");
}

}  // namespace

bool try_history(std::string_view input) {
    for (const Model model : {Model::linearizable_register, Model::set, Model::monotonic}) {
        if (const auto saved = history_in(input, model)) {
            judge(*saved);
            return true;
        }
    }
    return false;
}

bool try_task_records(std::string_view input) {
    std::vector<RecordedTask> records;
    try {
        records = read_journal(scratch_file(input));
    } catch (const InputError&) {
        return false;
    }
    for (const RecordedTask& record : records) {
        for (const PlannedAction& action : record.task.actions) {
            require(parse_json(to_text(action), "it").get<PlannedAction>() == action,
                    "an action is written as it is read");
            for (const Duration wait :
                 {action.at, action.duration.value_or(0ms), action.timeout.value_or(0ms)}) {
                require(wait >= 0ms && wait < Instant::max() - Clock::now(),
                        "a wait makes a deadline to come");
            }
        }
        for (const Placement& placement : record.placements) {
            require(placement.nodes.size() == placement.roles.size(), "each recorded node has its role");
        }
    }
    return true;
}

}  // namespace failover::fuzz
