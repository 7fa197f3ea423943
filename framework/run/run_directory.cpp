#include <fmt/chrono.h>

#include <failover/base/error.hpp>
#include <failover/base/log.hpp>
#include <failover/base/random.hpp>
#include <failover/record/event_reader.hpp>
#include <failover/record/run_card.hpp>
#include <failover/run/run_directory.hpp>

namespace failover {

Declarations output_settings() {
    return {{"output.dir", SettingType::path, "runs",
             "The folder that holds failover.db, a directory for each run, and the link `latest`."},
            {"label.*", SettingType::text, "",
             "A label of the run, such as the build under test. It is kept in result.json and the history; "
             "--label sets one too."},
            {"output.retention", SettingType::duration, "0",
             "A campaign begins by removing the run directories in output.dir that are older than this; 0 "
             "keeps all."}};
}

void remove_old_runs(const Settings& settings) {
    const Duration retention = settings.duration("output.retention");
    if (retention == 0ms || !fs::exists(settings.path("output.dir"))) {
        return;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(settings.path("output.dir"))) {
        try {
            if (!entry.is_symlink() && entry.is_directory() && fs::exists(entry.path() / "run.json") &&
                fs::file_time_type::clock::now() - entry.last_write_time() > retention && !is_live(entry)) {
                fs::remove_all(entry);
            }
        } catch (const std::system_error& error) {
            log::warning("output.retention: {}", error.what());
        }
    }
}

fs::path recorded_run(const fs::path& run_dir) {
    if (!fs::is_regular_file(run_dir / "tasks.jsonl")) {
        throw InputError(fmt::format("{} is not a run directory with a tasks.jsonl", run_dir.string()));
    }
    require_known_layout(fs::canonical(run_dir));
    return fs::canonical(run_dir);
}

fs::path make_run_directory(const fs::path& out, const fs::path& output_dir) {
    try {
        if (!out.empty()) {
            fs::create_directories(out);
            if (!fs::is_empty(out)) {
                throw InputError(
                    fmt::format("--out: {} is not empty, and may hold another run", out.string()));
            }
            return fs::canonical(out);
        }
        const std::string name =
            fmt::format("{:%Y%m%d-%H%M%S}-{}", fmt::localtime(std::time(nullptr)), random_token(2));
        fs::create_directories(output_dir / name);
        // Renamed into place, so that runs which start together do not trip over each other.
        const fs::path link = output_dir / ("." + name);
        fs::create_directory_symlink(name, link);
        fs::rename(link, output_dir / "latest");
        return fs::canonical(output_dir / name);
    } catch (const fs::filesystem_error& error) {
        throw InputError(fmt::format("cannot make the run directory {}: {}", error.path1().string(),
                                     error.code().message()));
    }
}

}  // namespace failover
