#include <set>

#include <failover/page/junit.hpp>
#include <failover/page/page.hpp>
#include <failover/page/reports.hpp>
#include <failover/page/run_reader.hpp>
#include <failover/report/summary.hpp>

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

Reports::Reports(fs::path run_dir, const Config& config, std::string program, Chronicle so_far)
    : run_dir_(std::move(run_dir)),
      program_(std::move(program)),
      properties_(shown_properties(config)),
      censor_(config),
      chronicle_(std::move(so_far)) {}

void Reports::add(const Json& event) {
    chronicle_.add(event);
    if (logs_.is_null() && event.at("event") == "task_finished" && event.at("verdict") == "fail") {
        logs_ = ends_of_logs(run_dir_);
    }
}

void Reports::write(const Json& result) const {
    Json data = page_data(chronicle_, result, properties_);
    if (result.at("verdict") != "pass") {
        data["logs"] = logs_.is_null() ? ends_of_logs(run_dir_) : logs_;
    }
    censor_.apply(data);
    const bool lab = data["run"].value("lab", false);
    data["replay"] = replay_command_line(program_, run_dir_, lab);
    data["replay_failure"] = replay_command_line(result, run_dir_, program_, lab);
    replace_file(run_dir_ / "report.html", page_html(data));
    replace_file(run_dir_ / "junit.xml", junit_xml(data));
}

RebuiltRun rebuild_reports(const fs::path& run_dir, const std::string& program) {
    RunReader reader(run_dir);
    while (reader.next_of_ended()) {
    }
    const Reports reports(run_dir, Config::load(run_dir / "Failover.xml"), program, reader.chronicle());
    const Json result = reader.final_result();
    replace_file(run_dir / "result.json", to_text(result, 2) + '\n');
    reports.write(result);
    return {result, reader.chronicle().run().value("lab", false)};
}

}  // namespace failover
