#include <cmath>

#include <fmt/format.h>

#include <failover/base/error.hpp>
#include <failover/history/sentence.hpp>
#include <failover/history/violation.hpp>
#include <failover/models/judge.hpp>

namespace failover::models {

Judge& Judges::of(const Json& key) {
    std::unique_ptr<Judge>& judge = judges_[key];
    if (!judge) {
        judge = make_();
    }
    return *judge;
}

void Judges::retire(const Json& key, const Faults& faults) {
    const auto retired = judges_.extract(key);
    if (retired.empty()) {
        return;
    }
    Result result = retired.mapped()->conclude(faults);
    for (Finding& finding : result.violations) {
        if (std::ranges::count(result_.violations, finding.kind, &Finding::kind) == 0) {
            result_.violations.push_back(std::move(finding));
        }
    }
    for (std::string& kind : result.allowed) {
        if (!contains(result_.allowed, kind)) {
            result_.allowed.push_back(std::move(kind));
        }
    }
    ++retired_keys_;
    if (result.unobserved.description.empty()) {
        return;
    }
    if (unobserved_keys_++ == 0 || (result.unobserved.decisive && !result_.unobserved.decisive)) {
        result_.unobserved = std::move(result.unobserved);
    }
}

Result Judges::conclude(const Faults& faults) {
    while (!judges_.empty()) {
        retire(Json(judges_.begin()->first), faults);
    }
    // As for registers, a few keys that nobody read leave a pass standing, since other tools draw keys at
    // random.
    if (unobserved_keys_ > 0 && 4 * unobserved_keys_ >= retired_keys_) {
        result_.unobserved.decisive = true;
    }
    if (unobserved_keys_ > 1) {
        result_.unobserved.description +=
            "; the same holds for " + counted(unobserved_keys_ - 1, "other key");
    }
    retired_keys_ = unobserved_keys_ = 0;
    return std::exchange(result_, {});
}

Finding violation(std::string_view kind, std::string message, std::vector<Call> calls,
                  const std::function<std::string(const Call&)>& deed, const Faults& faults) {
    if (!calls.empty() && !calls.front().key.is_null()) {
        message += ", under the key " + history::brief(calls.front().key);
    }
    return witnessed(kind, std::move(message), std::move(calls), deed, faults);
}

Finding witnessed(std::string_view kind, std::string message, std::vector<Call> calls,
                  const std::function<std::string(const Call&)>& deed, const Faults& faults) {
    std::ranges::sort(calls, {}, &Call::invoked);
    calls.erase(std::ranges::unique(calls, {}, &Call::invoked).begin(), calls.end());
    Strings lines{message};
    if (calls.size() > most_in_witness) {
        lines.push_back(fmt::format("the last {} of {} operations:", most_in_witness, calls.size()));
        calls.erase(calls.begin(), calls.end() - most_in_witness);
    }
    for (const Call& call : calls) {
        lines.push_back(history::sentence(call, deed(call), faults));
    }
    return {.kind = std::string(kind),
            .message = std::move(message),
            .witness = {{"lines", lines},
                        {"operations", history::Violation{.witness = std::move(calls)}.lines()}}};
}

std::size_t function_among(const Call& call, std::initializer_list<std::string_view> names) {
    const auto* const found = std::ranges::find(names, call.f());
    if (found == names.end()) {
        throw InputError(fmt::format("\"f\" is '{}', and this model has only {}",
                                     printable(call.f().substr(0, 40)), fmt::join(names, ", ")));
    }
    return static_cast<std::size_t>(found - names.begin());
}

std::optional<std::int64_t> integer_in(const Json& value) {
    if (value.is_number_float()) {
        const auto number = value.get<double>();
        return std::trunc(number) == number && std::abs(number) < 0x1p63
                   ? std::optional(value.get<std::int64_t>())
                   : std::nullopt;
    }
    const bool fits = value.is_number_unsigned() ? value.get<std::int64_t>() >= 0 : value.is_number_integer();
    return fits ? std::optional(value.get<std::int64_t>()) : std::nullopt;
}

}  // namespace failover::models
