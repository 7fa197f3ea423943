// Keeps a running campaign's history up to date, from a thread of its own that follows the events file. So a
// locked or slow store holds nothing up, and loses nothing. One thread makes every call.
#pragma once

#include <atomic>
#include <thread>

#include <failover/store/run_import.hpp>

namespace failover {

class HistoryWriter {
public:
    // `run_dir` has its events file, and `settings` outlives this object.
    HistoryWriter(const fs::path& run_dir, const RunCard& card, const Settings& settings);

    // Each returns why the store could not be written within `patience`, or nothing.
    // Enters the run, and then follows it.
    std::string start(Duration patience, const std::stop_token& stop);
    // Stops following, and stores what is left.
    std::string drain(Duration patience, const std::stop_token& stop);
    // After drain(): records that the run has ended.
    std::string close();

    // Another reader has got as far as this part of the events, and needs no earlier one.
    void others_reached(int part) { others_part_ = part; }

private:
    std::string attempt(const std::function<void(Store&)>& work);
    std::string advance_within(Duration patience, const std::stop_token& stop);
    void follow(const std::stop_token& stop);

    fs::path file_;
    const Settings& settings_;
    RunImport import_;
    std::optional<Store> store_;
    std::atomic<int> others_part_ = 0;
    std::jthread thread_;  // while it runs, it alone uses import_ and store_
};

}  // namespace failover
