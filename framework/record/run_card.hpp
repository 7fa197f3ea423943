// run.json, which says who runs a run and where it is recorded, and the lock that says whether it still runs.
#pragma once

#include <optional>

#include <failover/base/files.hpp>

namespace failover {

struct RunCard {
    std::string id;  // no other run has it, on any machine
    std::string host;
    int pid = 0;
    std::int64_t began = 0;  // epoch milliseconds
    std::string file;        // the configuration
    std::string store;       // failover.db
    std::string page;        // the live page's address, or empty
    std::string program;     // how the user called failover
    bool replay = false;

    void save(const fs::path& run_dir) const;
    // Nothing if there is none. Throws InputError if it is damaged.
    static std::optional<RunCard> load(const fs::path& run_dir);
};

std::string this_host();

// The run counts as live until every such descriptor is closed, however its process ends.
Descriptor hold_run(const fs::path& run_dir);
bool is_live(const fs::path& run_dir);

}  // namespace failover
