#include <set>

#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/core/events.hpp>
#include <failover/page/junit.hpp>
#include <failover/page/page.hpp>
#include <failover/page/reports.hpp>
#include <failover/report/event_reader.hpp>
#include <failover/report/tally.hpp>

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

Reports::Reports(fs::path run_dir, const Config& config, std::string program)
    : run_dir_(std::move(run_dir)),
      program_(std::move(program)),
      properties_(shown_properties(config)),
      censor_(config) {}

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
    data["replay"] = fmt::format("{} replay {}{}", shell_quote(program_), shell_quote(run_dir_.string()),
                                 data["run"].value("lab", false) ? "" : " --yes");
    replace_file(run_dir_ / "report.html", page_html(data));
    replace_file(run_dir_ / "junit.xml", junit_xml(data));
}

RebuiltRun rebuild_reports(const fs::path& run_dir, const std::string& program) {
    const fs::path file = run_dir / "events.jsonl";
    if (!fs::is_regular_file(file)) {
        throw InputError(run_dir.string() + " is not a run directory: it has no events.jsonl");
    }
    EventReader reader(file);
    Reports reports(run_dir, Config::load(run_dir / "Failover.xml"), program);
    Tally tally;
    std::int64_t line = 1;
    bool finished = false;
    bool lab = false;
    const auto unreadable = [&](const std::exception& error) {
        return InputError(fmt::format("{}:{}: {}", file.string(), line, error.what()));
    };
    try {
        for (; const std::optional<Json> event = reader.next(); ++line) {
            if (event->at("event") == "run_started" && event->at("format") != events_format) {
                throw InputError(fmt::format("format {} needs another version of failover; this one reads {}",
                                             to_text(event->at("format")), events_format));
            }
            lab = event->value("lab", lab);
            finished = finished || event->at("event") == "run_finished";
            tally.add(*event);
            reports.add(*event);
        }
    } catch (const Json::exception& error) {
        throw unreadable(error);
    } catch (const InputError& error) {
        throw unreadable(error);
    }
    Json result = tally.result();
    // A run that was killed before its first event has nothing by which a Tally could tell.
    result["interrupted"] = result.at("interrupted") || !finished;
    replace_file(run_dir / "result.json", to_text(result, 2) + '\n');
    reports.write(result);
    return {result, lab};
}

}  // namespace failover
