#include <fmt/core.h>

#include <failover/history/check.hpp>
#include <failover/history/diagnose.hpp>
#include <failover/history/monotonic.hpp>
#include <failover/history/reduce.hpp>
#include <failover/history/set.hpp>
#include <failover/history/zones.hpp>

namespace failover::history {
namespace {

struct RegisterAnswer {
    Answer answer;
    Operations failing;
};

RegisterAnswer decide_register(const Symbols& values, Operations operations, const SearchLimits& limits) {
    std::erase_if(operations, [](const Operation* operation) { return !operation->matters(); });
    if (auto conflict = find_zone_conflict(operations)) {
        return {conflict->empty() ? Answer::holds : Answer::violated, std::move(*conflict)};
    }
    const Answer answer = search_linearization(values, operations, limits);
    return {answer, std::move(operations)};
}

Violation explain_register(const History& history, const Operations& all, const Operations& failing,
                           const CheckOptions& options) {
    if (!options.explain) {
        return {};
    }
    const SearchLimits limits{Clock::now() + options.time_limit / 2, options.memory_limit};
    return diagnose(history, all, reduce(history.values, failing, limits));
}

CheckResult check_registers(const History& history, const CheckOptions& options) {
    // Every key first gets a small share, so that a hard one cannot hide a plain violation in another.
    constexpr std::size_t first_share = std::size_t{1} << 20;
    const Instant deadline = Clock::now() + options.time_limit;
    std::vector<Operations> keys = history.by_key();
    std::vector<std::size_t> shares{options.memory_limit};
    if (keys.size() > 1 && first_share < options.memory_limit) {
        shares.insert(shares.begin(), first_share);
    }
    Answer limit = Answer::holds;
    for (const std::size_t share : shares) {
        std::vector<Operations> undecided;
        for (Operations& key : keys) {
            const auto [answer, failing] = decide_register(history.values, key, {deadline, share});
            if (answer == Answer::violated) {
                return {explain_register(history, key, failing, options)};
            }
            if (answer != Answer::holds) {
                limit = answer;
                undecided.push_back(std::move(key));
            }
        }
        keys = std::move(undecided);
    }
    if (keys.empty()) {
        return {};
    }
    return {.undecided = fmt::format("the search reached its {} with {} undecided",
                                     limit == Answer::out_of_time ? "time limit" : "memory limit",
                                     counted(std::ssize(keys), "key"))};
}

std::optional<Violation> check_monotonic(const History& history, const Operations& operations) {
    Operations invoked = operations;
    std::erase_if(invoked, [](const Operation* operation) { return !operation->ok(); });
    Operations completed = invoked;
    std::ranges::sort(completed, {}, &Operation::completed);
    Sequence sequence;
    auto next = invoked.begin();
    for (const Operation* operation : completed) {
        for (; next != invoked.end() && (*next)->invoked < operation->completed; ++next) {
            sequence.began((*next)->invoked);
        }
        if (auto violation = sequence.ended(history.unpack(*operation))) {
            return violation;
        }
    }
    return std::nullopt;
}

}  // namespace

CheckResult check(const History& history, const CheckOptions& options) {
    if (history.model == Model::linearizable_register) {
        return check_registers(history, options);
    }
    for (const Operations& key : history.by_key()) {
        if (auto violation = (history.model == Model::set ? check_set : check_monotonic)(history, key)) {
            return {std::move(violation)};
        }
    }
    return {};
}

}  // namespace failover::history
