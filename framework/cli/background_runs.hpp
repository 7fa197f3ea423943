// This user's campaigns that `failover start` began: for each configuration, a link to its latest run.
#pragma once
#include <failover/record/result.hpp>
#include <failover/record/run_card.hpp>

namespace failover {

// Held from looking for a running campaign until the new one is remembered, so that two cannot slip in.
Descriptor lock_background_runs();
void remember_background_run(const fs::path& file, const fs::path& run_dir);
// Empty if there is none.
fs::path background_run_of(const fs::path& file);

// The run directories that `which` stands for: itself, or a configuration's latest. If it is empty, all that
// are running, or failing that the one that began last. Throws InputError if there is none.
std::vector<fs::path> choose_runs(const fs::path& which);

// What `status` and `stop` say about one run.
struct RunStatus {
    // Reads the run's events. Throws InputError.
    static RunStatus of(const fs::path& run_dir);

    std::string text() const;
    Json json() const;

    fs::path run_dir;
    RunCard card;
    event::RunStarted start;
    RunResult result;
    bool running = false;
    std::string doing;
    Strings faults;  // those in force
};

}  // namespace failover
