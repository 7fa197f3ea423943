#include <fmt/core.h>

#include <failover/history/sentence.hpp>
#include <failover/models/list_witness.hpp>

namespace failover::models {
namespace {

using history::brief;

std::string transaction_deed(const Call& call) {
    constexpr std::size_t most_steps = 12;
    Strings deeds;
    for (const Json& step : call.value) {
        if (deeds.size() == most_steps) {
            deeds.push_back("took " + counted(std::ssize(call.value) - std::ssize(deeds), "more step"));
            break;
        }
        deeds.push_back(
            step[0] == "append" ? fmt::format("appended {} to list {}", brief(step[2]), brief(step[1]))
            : step[2].is_null() ? fmt::format("read list {}", brief(step[1]))
                                : fmt::format("read list {} as {}", brief(step[1]), brief(step[2])));
    }
    return fmt::format("ran T{}: {}{}", call.invoked, join(deeds), history::outcome_remark(call.completion));
}

// Transactions are named after the line of their invocation, so that a name leads to its place in the file.
class ListWording {
public:
    explicit ListWording(const ListHistory& history) : history_(history), steps_(history.steps()) {}

    std::string name(Index transaction) const {
        return fmt::format("T{}", history_.transactions()[transaction].invoked);
    }
    std::string owner(Index step) const { return name(steps_[step].transaction); }
    const ListHistory::List& list(Index step) const { return history_.lists()[steps_[step].list]; }
    std::string list_name(Index step) const { return brief(history_.to_json(list(step).name)); }
    std::string element(Atom atom) const { return brief(history_.to_json(atom)); }
    std::string reading(Index step) const {
        return fmt::format("{} read list {} as {}", owner(step), list_name(step),
                           brief(history_.to_json(history_.elements_read(step))));
    }

    std::string objection(ListAnomaly anomaly, const BadRead& bad) const {
        if (bad.other != no_index && steps_[bad.other].is_read) {
            return fmt::format("{}, and neither is the beginning of the other", reading(bad.other));
        }
        const std::string what = element(bad.element);
        const std::string writer = bad.other == no_index ? "nobody" : owner(bad.other);
        switch (anomaly) {
            case ListAnomaly::g1a:
                return fmt::format("{} comes from {}, which failed", what, writer);
            case ListAnomaly::g1b:
                return fmt::format("{} appended more to that list after {}", writer, what);
            case ListAnomaly::duplicate_elements:
                return fmt::format("{} appended {} only once", writer, what);
            case ListAnomaly::incompatible_order:
                return fmt::format("{} appended {} before its other elements there", writer, what);
            case ListAnomaly::internal:
                return bad.other < bad.read
                           ? fmt::format("it had itself appended {}, which belongs at the end", what)
                           : fmt::format("it appended {} itself only afterwards", what);
            case ListAnomaly::unknown_element:
                return fmt::format("nobody appended {} to it", what);
            default:
                return history_.transaction_of(bad.other).deadline() <
                               history_.transaction_of(bad.read).invoked
                           ? fmt::format(
                                 "{} had appended {} to it, and was acknowledged before that read began",
                                 writer, what)
                           : fmt::format("{} appended {} before an element that is there", writer, what);
        }
    }

    Json describe(const Edge& edge) const {
        constexpr std::array<std::string_view, 4> types{"ww", "wr", "rw", "realtime"};
        Json described{{"from", history_.transactions()[edge.from].invoked},
                       {"to", history_.transactions()[edge.to].invoked},
                       {"type", types.at(static_cast<std::size_t>(edge.dependency))}};
        if (edge.dependency == Dependency::realtime) {
            described["reason"] =
                fmt::format("{} was acknowledged before {} began", name(edge.from), name(edge.to));
            return described;
        }
        const Atom concerned = element_of(edge);
        described["key"] = history_.to_json(list(edge.step).name);
        described["element"] = history_.to_json(concerned);
        described["reason"] = reason(edge, concerned);
        return described;
    }

    // The first element that `transaction` appended to the list of `step`, and that no read shows.
    Atom unread_element(Index transaction, Index step) const {
        std::vector<Atom> shown = list(step).longest;
        std::ranges::sort(shown);
        const std::span<const ListHistory::Step> own = history_.steps_of(transaction);
        return std::ranges::find_if(own,
                                    [&](const ListHistory::Step& append) {
                                        return !append.is_read && append.list == steps_[step].list &&
                                               !std::ranges::binary_search(shown, append.value);
                                    })
            ->value;
    }

private:
    // The element that was appended later, that was read last, or that was missed.
    Atom element_of(const Edge& edge) const {
        const std::vector<Atom>& longest = list(edge.step).longest;
        const Atom value = steps_[edge.step].value;
        if (edge.dependency == Dependency::ww) {
            return value;
        }
        if (edge.dependency == Dependency::wr) {
            return longest[static_cast<std::size_t>(value - 1)];
        }
        return value < std::ssize(longest) ? longest[static_cast<std::size_t>(value)]
                                           : unread_element(edge.to, edge.step);
    }

    std::string reason(const Edge& edge, Atom concerned) const {
        if (edge.dependency == Dependency::wr) {
            return fmt::format("{}, with the {} that {} appended", reading(edge.step), element(concerned),
                               name(edge.from));
        }
        if (edge.dependency == Dependency::rw) {
            return fmt::format("{}, without the {} that {} appended", reading(edge.step), element(concerned),
                               name(edge.to));
        }
        const std::vector<Atom>& longest = list(edge.step).longest;
        const auto place = std::ranges::find(longest, concerned);
        return fmt::format("{}, with {}'s {} {} {}'s {}", reading(list(edge.step).longest_read),
                           name(edge.from), element(place[-1]),
                           place == longest.end() ? "and still without" : "just before", name(edge.to),
                           element(concerned));
    }

    const ListHistory& history_;
    const std::vector<ListHistory::Step>& steps_;
};

Finding list_finding(const ListHistory& history, ListAnomaly anomaly, const std::vector<Index>& transactions,
                     const Faults& faults) {
    std::vector<Call> calls;
    calls.reserve(transactions.size());
    for (const Index transaction : transactions) {
        calls.push_back(history.unpack(transaction));
    }
    const AnomalyTraits& traits = traits_of(anomaly);
    return violation(traits.name, fmt::format("{}: {}", traits.name, traits.meaning), std::move(calls),
                     transaction_deed, faults);
}

}  // namespace

Finding explain_bad_read(const ListHistory& history, ListAnomaly anomaly, const BadRead& bad,
                         const Faults& faults) {
    std::vector<Index> transactions{history.steps()[bad.read].transaction};
    if (bad.other != no_index) {
        transactions.push_back(history.steps()[bad.other].transaction);
    }
    const ListWording wording(history);
    Finding finding = list_finding(history, anomaly, transactions, faults);
    finding.witness["lines"].push_back(
        fmt::format("{}, but {}", wording.reading(bad.read), wording.objection(anomaly, bad)));
    return finding;
}

Finding explain_cycle(const ListHistory& history, ListAnomaly anomaly, const Cycle& cycle,
                      const Faults& faults) {
    const std::span<const Edge> shown = std::span(cycle).first(std::min(cycle.size(), most_in_witness - 1));
    std::vector<Index> transactions{cycle.front().from};
    std::ranges::transform(shown, std::back_inserter(transactions), &Edge::to);
    const ListWording wording(history);
    Finding finding = list_finding(history, anomaly, transactions, faults);
    Json& lines = finding.witness["lines"];
    for (const Edge& edge : shown) {
        Json described = wording.describe(edge);
        lines.push_back(fmt::format("{} comes before {}, because {}", wording.name(edge.from),
                                    wording.name(edge.to), described["reason"].get<std::string>()));
        finding.witness["cycle"].push_back(std::move(described));
    }
    if (shown.size() < cycle.size()) {
        lines.push_back(fmt::format("and so on, through {} transactions in all", cycle.size()));
    }
    lines.push_back(fmt::format("so {} comes before itself", wording.name(cycle.front().from)));
    return finding;
}

Finding explain_lost_update(const ListHistory& history, std::pair<Index, Index> reads, const Faults& faults) {
    const Index first = history.steps()[reads.first].transaction;
    const Index second = history.steps()[reads.second].transaction;
    const ListWording wording(history);
    Finding finding = list_finding(history, ListAnomaly::g_single, {first, second}, faults);
    const Json missed = wording.describe({second, first, reads.second, Dependency::rw});
    Json overwrote = wording.describe({first, second, reads.first, Dependency::rw});
    finding.witness["lines"].push_back(overwrote["reason"]);
    finding.witness["lines"].push_back(missed["reason"]);
    finding.witness["lines"].push_back(
        "so whichever appended second had missed the other's append: a lost update");
    overwrote["type"] = "ww";
    overwrote["reason"] = fmt::format(
        "both appended to list {}; no read shows in which order, and the other order gives the same cycle in "
        "reverse",
        wording.list_name(reads.first));
    finding.witness["cycle"] = Json::array({overwrote, missed});
    return finding;
}

}  // namespace failover::models
