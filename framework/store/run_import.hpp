// Copies a run of this machine from its directory into a store. Repeating that adds nothing twice.
#pragma once

#include <failover/record/run_card.hpp>
#include <failover/report/page/run_reader.hpp>
#include <failover/store/store.hpp>

namespace failover {

// Belongs to one thread.
class RunImport {
public:
    RunImport(const fs::path& run_dir, RunCard card);

    // Stores the run, and each task whose end has been written. If the store fails it throws, and the next
    // call goes on from there.
    void advance(Store& store, bool ended);
    // See RunReader::compact(). It may follow only an advance() that succeeded.
    void compact(int still_needed) { reader_.compact(still_needed); }

private:
    bool read_some(bool ended);
    Json run_record(bool ended) const;

    fs::path run_dir_;
    RunCard card_;
    RunReader reader_;
    bool changed_ = true;      // since the run's record was stored
    std::vector<Json> tasks_;  // read but not stored
};

// Completes the runs whose process was killed: their last tasks, and that they were interrupted.
void catch_up(Store& store);

// Applies store.retention.
void apply_retention(Store& store, const Settings& settings, const std::stop_token& stop);

}  // namespace failover
