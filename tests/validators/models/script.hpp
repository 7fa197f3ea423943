// Histories written by hand, and what the models say of them.
#pragma once

#include <fmt/core.h>

#include <failover/models/saved.hpp>
#include <tests/support/testing.hpp>

namespace failover::models {

// Calls such as "ok acquire", "info send {:message 1}" or "ok txn [[:r 1 []]]", each by process 0 unless it
// begins with another number. `together` invokes them all before any completes, each by a process of its own.
inline std::string edn_of(const Strings& calls, bool together = false) {
    std::string text;
    std::string completions;
    int count = 0;
    for (const std::string& call : calls) {
        Strings words = split(call, ' ');
        if (!parse_number<int>(words[0])) {
            words.insert(words.begin(), std::to_string(together ? count++ : 0));
        }
        const auto entry = [&](std::string_view type) {
            return fmt::format("{{:process {}, :type :{}, :f :{}, :value {}}}\n", words[0], type, words[2],
                               words.size() > 3 ? join({words.begin() + 3, words.end()}, " ") : "nil");
        };
        text += entry("invoke");
        (together ? completions : text) += entry(words[1]);
    }
    return text + completions;
}

inline SavedResult judge_text(std::string_view text, const ModelOptions& model,
                              const history::ReadOptions& reading = {}) {
    const TempDir folder;
    write_file(folder / "history", text);
    return judge_file(folder / "history", model, reading);
}

inline Strings kinds_of(const Result& result) {
    Strings kinds;
    std::ranges::transform(result.violations, std::back_inserter(kinds), &Finding::kind);
    return kinds;
}

inline Strings lines_of(const Result& result) {
    return result.violations.at(0).witness["lines"];
}

}  // namespace failover::models
