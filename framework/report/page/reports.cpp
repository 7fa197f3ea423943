#include <set>

#include <failover/report/page/junit.hpp>
#include <failover/report/page/page.hpp>
#include <failover/report/page/reports.hpp>
#include <failover/report/page/run_reader.hpp>

namespace failover {
namespace {

constexpr std::size_t most_logs = 64;
constexpr int log_lines = 60;

Json ends_of_logs(const fs::path& run_dir) {
    std::set<fs::path> files;
    std::error_code no_logs;  // real hosts keep their own
    for (const auto& entry : fs::recursive_directory_iterator(run_dir / "logs", no_logs)) {
        // A report gets passed around, so a link must not pull another file into it.
        if (fs::is_regular_file(entry.symlink_status())) {
            files.insert(entry.path());
        }
    }
    Json logs{{"taken", epoch_ms(Clock::now())}, {"files", Json::array()}};
    for (const fs::path& file : files) {
        const std::string text = printable(tail_file(file, log_lines));
        if (!text.empty() && logs["files"].size() < most_logs) {
            logs["files"].push_back({{"name", file.lexically_relative(run_dir).string()}, {"text", text}});
        }
    }
    return logs;
}

}  // namespace

Reports::Reports(fs::path run_dir, const Config& config, PageModel so_far)
    : run_dir_(std::move(run_dir)),

      properties_(shown_properties(config)),
      censor_(config),
      page_(std::move(so_far)) {}

void Reports::add(const Event& event) {
    page_.add(event);
    if (const auto* task = event.as<event::TaskFinished>();
        task && task->verdict == Verdict::fail && logs_.is_null()) {
        logs_ = ends_of_logs(run_dir_);
    }
}

void Reports::write(const RunResult& result, const ReplayCommand& replay) const {
    Json data = page_data(page_, result, properties_);
    if (result.verdict != Verdict::pass) {
        data["logs"] = logs_.is_null() ? ends_of_logs(run_dir_) : logs_;
    }
    censor_.apply(data);
    add_replay_commands(data, result, replay);
    replace_file(run_dir_ / "report.html", page_html(data));
    // JUnit gets the censored text too.
    RunResult shown = result;
    shown.reason = data["result"]["reason"];
    shown.witness = data["result"]["witness"];
    replace_file(run_dir_ / "junit.xml", junit_xml(data, shown, replay));
}

RebuiltRun rebuild_reports(const fs::path& run_dir, const std::string& program) {
    RunReader reader(run_dir);
    while (reader.next_of_ended()) {
    }
    const Reports reports(run_dir, Config::load(run_dir / "Failover.xml"), reader.page());
    RebuiltRun run{reader.final_result(), {program, run_dir, reader.start().disposable}};
    run.result.save(run_dir);
    reports.write(run.result, run.replay);
    return run;
}

}  // namespace failover
