#include <numeric>

#include <fmt/core.h>

#include <failover/workload/activity.hpp>
#include <failover/workload/transactions.hpp>

namespace failover::workload {

std::string kind_of(const Call& call) {
    // Or transactions that only read would hide an outage of those that write.
    if (call.f() == "txn") {
        return only_reads("txn", call.value) ? "read" : "write";
    }
    const bool named = call.function == Function::read || call.function == Function::next ||
                       call.function == Function::custom;
    return std::string(named ? call.f() : "write");
}

void MomentCounter::add(Time moment) {
    constexpr std::int64_t most_slots = 8192;
    while (moment / width_ >= most_slots) {
        for (std::size_t slot = 1; slot < counts_.size(); ++slot) {
            counts_[slot / 2] += std::exchange(counts_[slot], 0);
        }
        width_ *= 2;
    }
    const auto slot = static_cast<std::size_t>(moment / width_);
    counts_.resize(std::max(counts_.size(), slot + 1));
    ++counts_[slot];
}

std::int64_t MomentCounter::sum_of_first(std::int64_t slots) const {
    const auto end = counts_.begin() + std::clamp<std::int64_t>(slots, 0, std::ssize(counts_));
    return std::accumulate(counts_.begin(), end, std::int64_t{0});
}

std::int64_t Activity::Traffic::attempts(const Span& span) const {
    return began.possibly_before(span.to) - ended.surely_before(span.from);
}

std::int64_t Activity::Traffic::successes(const Span& span) const {
    return std::max<std::int64_t>(0, succeeded.surely_before(span.to) - succeeded.possibly_before(span.from));
}

Activity::Activity(const Strings& kinds) {
    for (const std::string& kind : kinds) {
        successes_[kind];
    }
}

void Activity::add(const Call& call, const std::string& shard) {
    constexpr std::size_t most_errors = 20;
    ++completions_[std::string(to_string(call.completion))];
    const std::string kind = kind_of(call);
    Traffic& traffic = traffic_[{call.node, kind}];
    traffic.began.add(*call.began);
    traffic.ended.add(*call.ended);
    Time& last_success = last_success_.try_emplace({kind, shard}, Time::min()).first->second;
    if (!call.ok()) {
        ++errors_[errors_.size() < most_errors || errors_.contains(call.error) ? call.error : "other"];
        return;
    }
    last_success = *call.ended;
    traffic.succeeded.add(*call.ended);
    if (!successes_.contains(kind)) {
        return;
    }
    Successes& successes = successes_.at(kind);
    successes.latest.push_back(*call.ended);
    if (successes.latest.size() > enough) {
        successes.latest.pop_front();
    } else if (successes.latest.size() == enough) {
        successes.enough_at = call.ended;
    }
}

bool Activity::enough_since(Time time) const {
    return std::ranges::all_of(successes_,
                               [&](const auto& kind) { return kind.second.enough_since(time); }) &&
           silent_shard(time).empty();
}

std::string Activity::silent_shard(Time time) const {
    for (const auto& [subject, last] : last_success_) {
        if (!subject.second.empty() && last < time) {
            return fmt::format("{}s of {}", subject.first, subject.second);
        }
    }
    return {};
}

std::string Activity::commonest_error() const {
    const auto found = std::ranges::max_element(errors_, {}, [](const auto& error) { return error.second; });
    return found == errors_.end() ? "" : fmt::format(" (commonest error: {})", found->first);
}

Strings Activity::shortfalls(const history::Faults& faults, std::optional<Time> recovered) const {
    Strings lacking;
    for (const auto& [kind, successes] : successes_) {
        const std::string too_few = fmt::format("fewer than {} {}s succeeded", enough, kind);
        const auto is_of_kind = [&name = kind](const auto& route) { return route.first.second == name; };
        if (!traffic_.empty() && std::ranges::none_of(traffic_, is_of_kind) &&
            last_success_.begin()->second > Time::min()) {
            lacking.push_back(
                fmt::format("the workload planned no call of the kind {}, but some of the kind {}", kind,
                            last_success_.begin()->first.first));
        } else if (!successes.enough_at ||
                   (!faults.empty() && *successes.enough_at > faults.front().span.from)) {
            lacking.push_back(too_few + " before the first fault" + commonest_error());
        } else if (recovered && !successes.enough_since(*recovered)) {
            lacking.push_back(too_few + " after recovery" + commonest_error());
        }
    }
    if (recovered && lacking.empty() && !silent_shard(*recovered).empty()) {
        lacking.push_back(
            fmt::format("no {} succeeded after recovery{}", silent_shard(*recovered), commonest_error()));
    }
    for (const history::Fault& fault : faults) {
        // A fault that is over in an instant is tested by the calls next to it.
        const Span around{fault.span.from - 50ms, fault.span.to + 50ms};
        if (std::ranges::none_of(traffic_,
                                 [&](const auto& one) { return one.second.attempts(around) > 0; })) {
            lacking.push_back("no operation was attempted while " + fault.description);
        }
    }
    return lacking;
}

Json Activity::figures(const history::Faults& faults) const {
    Json during = Json::array();
    for (const history::Fault& fault : faults) {
        for (const auto& [route, traffic] : traffic_) {
            during.push_back({{"fault", fault.description},
                              {"node", route.first},
                              {"operation", route.second},
                              {"attempts", traffic.attempts(fault.span)},
                              {"successes", traffic.successes(fault.span)}});
        }
    }
    return {{"operations", completions_}, {"errors", errors_}, {"during_faults", during}};
}

}  // namespace failover::workload
