// report.html and junit.xml, from a run's events. Belongs to one thread.
#pragma once

#include <failover/config/censor.hpp>
#include <failover/report/page/page_model.hpp>

namespace failover {

class Reports {
public:
    Reports(fs::path run_dir, const Config& config, PageModel so_far = PageModel({}));

    void add(const Event& event);
    // `result` is that of a RunTally which has had the same events.
    void write(const RunResult& result, const ReplayCommand& replay) const;

private:
    fs::path run_dir_;

    Json properties_;
    Censor censor_;
    PageModel page_;
    Json logs_;  // as they stood when the first task failed; null until then
};

struct RebuiltRun {
    RunResult result;
    ReplayCommand replay;
};

// Writes result.json, report.html and junit.xml again from events.jsonl. Throws
// InputError if `run_dir` does not hold a run that this version can read.
RebuiltRun rebuild_reports(const fs::path& run_dir, const std::string& program);

}  // namespace failover
