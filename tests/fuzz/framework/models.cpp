#include <failover/base/error.hpp>
#include <failover/base/utf8.hpp>
#include <failover/history/objects.hpp>
#include <failover/models/saved.hpp>
#include <tests/fuzz/framework/trials.hpp>

namespace failover::fuzz {
namespace {

std::optional<Strings> entries_in(std::string_view text) {
    try {
        history::ObjectSource source(scratch_file(text), 0);
        Strings entries;
        while (const auto entry = source.next()) {
            entries.emplace_back(*entry);
        }
        return source.form() == history::FileForm::json_lines ? std::nullopt : std::optional(entries);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::optional<models::Result> result_of(const fs::path& file, const models::ModelOptions& model,
                                        bool independent) {
    try {
        return models::judge_file(file, model, {independent}).result;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void require_explained(const Finding& finding) {
    require(finding.witness["lines"].size() > 1 && !finding.witness["operations"].empty(),
            "a violation is explained");
    const Json cycle = finding.witness.value("cycle", Json::array());
    for (std::size_t edge = 0; edge < cycle.size(); ++edge) {
        require(cycle[edge]["to"] == cycle[(edge + 1) % cycle.size()]["from"] && cycle.size() > 1,
                "a cycle closes");
    }
}

// Only what JSON says of a string's \u and of a number's range is left to the JSON parser.
bool may_be_bad_json(const std::string& entry) {
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    const auto exponent = std::ranges::adjacent_find(
        entry, [&](char first, char second) { return is_digit(first) && (second == 'e' || second == 'E'); });
    return !is_utf8(entry) || entry.find("\\u") != entry.npos || exponent != entry.end() ||
           std::ranges::count_if(entry, is_digit) > 300;
}

}  // namespace

bool try_history_forms(std::string_view input) {
    const std::optional<Strings> entries = entries_in(input);
    if (!entries) {
        return false;
    }
    for (const std::string& entry : *entries) {
        const bool translated = input.find(entry) == input.npos;
        require(!translated || may_be_bad_json(entry) || Json::accept(entry), "EDN is translated into JSON");
    }
    if (!entries->empty() && entries->front().starts_with("{\"")) {
        require(entries_in('[' + join(*entries, ",") + ']') == entries,
                "as a JSON array, the entries read the same");
    }
    try_history(input);
    return true;
}

bool try_models(std::string_view input) {
    using models::ModelKind;
    const fs::path file = scratch_file(input);
    bool accepted = false;
    for (const ModelKind kind : {ModelKind::list_append, ModelKind::bank, ModelKind::mutex, ModelKind::log}) {
        for (const bool independent : {false, true}) {
            const std::optional<models::Result> result = result_of(file, {.kind = kind}, independent);
            if (!result) {
                continue;
            }
            accepted = true;
            std::ranges::for_each(result->violations, require_explained);
            const auto strongest =
                kind == ModelKind::list_append ? models::strongest_allowed(*result) : std::nullopt;
            require(!strongest || result_of(file, {.isolation = *strongest}, independent)->violations.empty(),
                    "a history passes at the strongest level that it is said to allow");
        }
    }
    return accepted;
}

}  // namespace failover::fuzz
