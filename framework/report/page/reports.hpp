// report.html and junit.xml, from a run's events. Belongs to one thread.
#pragma once

#include <failover/base/censor.hpp>
#include <failover/page/chronicle.hpp>

namespace failover {

class Reports {
public:
    // `program` is how the replay command calls `failover`.
    Reports(fs::path run_dir, const Config& config, std::string program, Chronicle so_far = Chronicle({}));

    void add(const Json& event);
    // `result` is that of a Tally which has had the same events.
    void write(const Json& result) const;

private:
    fs::path run_dir_;
    std::string program_;
    Json properties_;
    Censor censor_;
    Chronicle chronicle_;
    Json logs_;  // as they stood when the first task failed; null until then
};

struct RebuiltRun {
    Json result;
    bool lab;
};

// Writes result.json, report.html and junit.xml again from events.jsonl. Throws
// InputError if `run_dir` does not hold a run that this version can read.
RebuiltRun rebuild_reports(const fs::path& run_dir, const std::string& program);

}  // namespace failover
