// load.csv: one row for each second and sampler. It belongs to one thread.
#pragma once

#include <failover/load/run/traffic.hpp>

namespace failover::load {

class Series {
public:
    // Throws std::system_error if the file cannot be made.
    Series(const fs::path& file, std::uint64_t limit);

    // Past the limit, or on a full disk, it warns once and writes no more.
    void add(std::int64_t second, std::int64_t epoch_ms, const std::string& sampler,
             const RequestCounts& tally);

private:
    void write(std::string_view row);

    Descriptor file_;
    std::uint64_t room_;
};

}  // namespace failover::load
