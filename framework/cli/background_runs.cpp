#include "background_runs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <failover/base/error.hpp>
#include <failover/record/run_card.hpp>
#include <failover/report/page/run_reader.hpp>
#include <failover/report/summary.hpp>
#include <failover/script/user_state.hpp>

namespace failover {
namespace {

fs::path link_of(const fs::path& file) {
    return user_state_directory() /
           fmt::format("{:016x}", hash_value(fs::weakly_canonical(fs::absolute(file))));
}

// The oldest first.
std::vector<fs::path> background_runs() {
    std::multimap<std::int64_t, fs::path> by_start;
    std::error_code none_yet;
    for (const fs::directory_entry& link : fs::directory_iterator(user_state_directory(), none_yet)) {
        if (const std::optional<RunCard> card = link.is_symlink() ? RunCard::load(link) : std::nullopt) {
            by_start.emplace(card->began, fs::canonical(link));
        }
    }
    std::vector<fs::path> runs;
    for (const auto& [began, run_dir] : by_start) {
        runs.push_back(run_dir);
    }
    return runs;
}

std::string activity_in(const Json& episode) {
    if (episode.contains("paused")) {
        return episode["paused"];
    }
    if (!episode.contains("task")) {
        return "starting";
    }
    return episode.contains("verdict")
               ? "between tasks"
               : fmt::format("task {}: {}", to_text(episode.at("number")), episode.value("name", ""));
}

}  // namespace

Descriptor lock_background_runs() {
    fs::create_directories(user_state_directory());
    Descriptor folder = open_file(user_state_directory(), O_RDONLY);
    check_errno(flock(folder.get(), LOCK_EX), "cannot lock " + user_state_directory().string());
    return folder;
}

void remember_background_run(const fs::path& file, const fs::path& run_dir) {
    for (const fs::directory_entry& link : fs::directory_iterator(user_state_directory())) {
        if (std::error_code unreadable;
            link.is_symlink() && (link == link_of(file) || !fs::exists(link, unreadable))) {
            fs::remove(link);
        }
    }
    fs::create_directory_symlink(run_dir, link_of(file));
}

fs::path background_run_of(const fs::path& file) {
    return RunCard::load(link_of(file)) ? fs::canonical(link_of(file)) : fs::path();
}

std::vector<fs::path> choose_runs(const fs::path& which) {
    if (fs::is_directory(which)) {
        return {fs::canonical(which)};
    }
    if (!which.empty()) {
        const fs::path run_dir = background_run_of(which);
        if (run_dir.empty()) {
            throw InputError(which.string() +
                             " is neither a run directory nor a file that `failover start` has run");
        }
        return {run_dir};
    }
    const std::vector<fs::path> known = background_runs();
    if (known.empty()) {
        throw InputError("no campaign is running, and `failover start` has begun none for this user");
    }
    std::vector<fs::path> live;
    std::ranges::copy_if(known, std::back_inserter(live), is_live);
    return live.empty() ? std::vector{known.back()} : live;
}

RunStatus RunStatus::of(const fs::path& run_dir) {
    const bool running = is_live(run_dir);
    RunReader reader(run_dir);
    while (running ? reader.next() : reader.next_of_ended()) {
    }
    const Json& episode = reader.page().episode();
    RunStatus status{run_dir,        RunCard::load(run_dir).value_or(RunCard{.program = "failover"}),
                     reader.start(), running ? reader.result_so_far() : reader.final_result(),
                     running,        activity_in(episode)};
    for (const Json& fault : episode.contains("faults") ? episode["faults"] : Json::array()) {
        if (!fault.value("healed", false)) {
            status.faults.push_back(fault.at("description"));
        }
    }
    return status;
}

Json RunStatus::json() const {
    Json status{{"running", running},      {"run", run_dir.string()}, {"file", card.file},
                {"program", card.program}, {"lab", start.lab},        {"result", result}};
    if (running) {
        status.update({{"pid", card.pid}, {"page", card.page}, {"doing", doing}, {"faults", faults}});
    }
    return status;
}

std::string RunStatus::text() const {
    if (!running) {
        return printable(fmt::format("ended: {}\n", card.file)) +
               summary_text(result, run_dir, {card.program, run_dir, start.disposable});
    }
    std::string text = fmt::format("running: {} (pid {})\n", card.file, card.pid);
    const std::vector<std::pair<const char*, std::string>> lines{
        {"now", doing},
        {"faults", faults.empty() ? "none in force" : join(faults)},
        {"tasks", fmt::format("{} finished, {} failed", result.tasks, result.failed_tasks)},
        {"failure", result.failed_task ? result.reason : ""},
        {"page", card.page},
        {"run", run_dir}};
    for (const auto& [label, value] : lines) {
        text += value.empty() ? "" : fmt::format("  {:<9}{}\n", label, value);
    }
    return printable(text);
}

}  // namespace failover
