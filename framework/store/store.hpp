// failover.db: every run and task, and their totals by minute, hour and day. docs/history.md describes the
// tables and records. Several processes may use one file; an object belongs to one thread.
#pragma once

#include <failover/base/database.hpp>
#include <failover/base/settings.hpp>

namespace failover {

constexpr int store_format = 1;
constexpr std::string_view store_name = "failover.db";

Declarations store_settings();

// Failures throw std::runtime_error, and change nothing.
class Store {
public:
    // Makes the file if there is none. Throws InputError if a later version made it.
    explicit Store(const fs::path& file);

    // Both belong inside write(). A task that is here already, and a run's record that is older than the
    // one here, are ignored. `source` is the URL that a run was collected from, or empty for this machine's.
    void put_run(const Json& run, const std::string& source = "");
    void put_task(const std::string& run_id, const Json& task);
    // On the disk when it returns.
    void write(const std::function<void()>& work) { database_.transaction(true, work); }

    // The records of this machine's runs that were last known to be running.
    std::vector<Json> unfinished_runs();
    // Removes the whole days, in UTC, that lie before `time`. Returns false if some is left for another call,
    // which spares other writers a long wait.
    bool forget_before(std::int64_t time);

    // What has changed since `cursor`, which is empty or from an earlier answer: `runs`, `tasks`, the next
    // `cursor`, and whether there is `more`.
    Json feed(const std::string& cursor);
    // What a collector keeps about a URL: an object, with the feed's `cursor`.
    Json source_state(const std::string& source);
    void put_source_state(const std::string& source, const Json& state);

    Database& database() { return database_; }

private:
    std::int64_t next_in_sequence();
    void add_to_totals(const std::string& subject, const Json& task);

    Database database_;
};

}  // namespace failover
