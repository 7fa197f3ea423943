// What judging produces. Plain values.
#pragma once

#include <vector>

#include <failover/base/json.hpp>

namespace failover {

// Of result.json.
constexpr int result_format = 1;

// Each outranks those before it.
enum class Verdict { pass, inconclusive, fail, error };

std::string_view to_string(Verdict verdict);
// Throws InputError for any other word.
Verdict verdict_named(const std::string& name);
int exit_status(Verdict verdict);

// One reason not to pass.
struct Finding {
    Verdict verdict = Verdict::fail;
    // A stable name, such as "lost-write" or "never-recovered". Two failures are alike if their kinds are.
    std::string kind;
    // A clause that a summary can continue with "after isolating n1": "3 of 204 acknowledged writes lost".
    std::string message;
    // Null, or an object whose "lines" explain it in plain words and whose "operations" can be drawn.
    Json witness;
};

struct Judgement {
    std::vector<Finding> findings;  // within one verdict, the most telling first
    // Measurements by name. Of a task's, the campaign adds up acknowledged_writes, lost_writes and
    // stale_reads, and keeps the largest longest_outage_ms. `headline` words a pass, as in
    // "{sent} sent, {gaps:gap}": each {NAME} or {NAME:NOUN} stands for a count among the figures, which the
    // campaign adds up too.
    Json figures = Json::object();

    // The first finding of the highest rank, or null.
    const Finding* worst() const;
    Verdict verdict() const;
    // Appends the other's findings, and takes over the figures that are not here yet.
    void add(const Judgement& other);
};

void to_json(Json& json, const Finding& finding);

}  // namespace failover
