#include <map>

#include <fmt/core.h>

#include <failover/history/sentence.hpp>
#include <failover/history/violation.hpp>

namespace failover::history {
namespace {

struct Wording {
    std::string_view name;
    std::string_view summary;
};

constexpr std::array<Wording, 7> wordings{{
    {"lost-write", "lost write: a write was acknowledged, and is missing in the end"},
    {"stale-read", "stale read: a read missed a write that was acknowledged before it began"},
    {"deleted-value-returned", "deleted value that came back: it was read after its delete was acknowledged"},
    {"value-never-written", "value never written: nothing had written the value that was read"},
    {"duplicate", "duplicate: something that may appear once appeared twice"},
    {"went-backwards", "went backwards: an operation saw an older state than one that ended before it began"},
    {"not-linearizable", "not linearizable: no order of these operations explains their results"},
}};

std::string deed(const Call& call) {
    const std::string key = call.key.is_null() ? "" : " " + brief(call.key);
    const std::string to_key = key.empty() ? "" : " to" + key;
    switch (call.function) {
        case Function::read:
            return fmt::format("read{} and got {}", key,
                               call.value.is_null() ? "nothing" : brief(call.value));
        case Function::write:
            return fmt::format("wrote {}{}", brief(call.value), to_key);
        case Function::cas:
            return fmt::format("changed{} from {} to {}", key, brief(call.value[0]), brief(call.value[1]));
        case Function::remove:
            return "deleted" + (key.empty() ? " the value" : key);
        case Function::append:
            return fmt::format("appended {}{}", brief(call.value), to_key);
        case Function::add:
            return fmt::format("added {}{}", brief(call.value), to_key);
        case Function::custom:
            return std::string(call.f()) + " of " + to_text(call.value);
        case Function::next:
            break;
    }
    return fmt::format("asked for the next number and got {}", brief(call.value));
}

}  // namespace

std::string_view to_string(Anomaly anomaly) {
    return wordings.at(static_cast<std::size_t>(anomaly)).name;
}

std::string Violation::summary() const {
    const std::string text(wordings.at(static_cast<std::size_t>(kind)).summary);
    return element ? fmt::format("{} (the element {})", text, brief(*element)) : text;
}

Strings Violation::explain(const Faults& faults) const {
    constexpr std::size_t most_shown = 40;
    std::vector<Call> calls = witness;
    std::ranges::sort(calls, {}, &Call::invoked);
    Strings sentences{summary()};
    if (calls.size() > most_shown) {
        sentences.push_back(fmt::format("the last {} of {} operations:", most_shown, calls.size()));
        calls.erase(calls.begin(), calls.end() - most_shown);
    }
    for (const Call& call : calls) {
        const bool answered =
            call.ok() && (call.function == Function::read || call.function == Function::next);
        sentences.push_back(
            sentence(call, deed(call).append(answered ? "" : outcome_remark(call.completion)), faults));
    }
    return sentences;
}

Json Violation::lines() const {
    std::map<Position, Json> ordered;
    for (const Call& call : witness) {
        ordered[call.invoked] = invocation_line(call);
        if (call.completed != never) {
            ordered[call.completed] = completion_line(call);
        }
    }
    Json result = Json::array();
    for (auto& [position, line] : ordered) {
        line["line"] = position;
        result.push_back(std::move(line));
    }
    return result;
}

}  // namespace failover::history
