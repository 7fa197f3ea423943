#include <fcntl.h>
#include <fmt/format.h>

#include <failover/base/log.hpp>
#include <failover/load/plan/csv.hpp>
#include <failover/load/run/series.hpp>

namespace failover::load {

Series::Series(const fs::path& file, std::uint64_t limit)
    : file_(open_file(file, O_WRONLY | O_CREAT | O_TRUNC)), room_(limit) {
    write(fmt::format("second,time,sampler,requests,successes,errors,p50_ms,p90_ms,p99_ms,max_ms,{}\n",
                      fmt::join(failure_names, ",")));
}

void Series::add(std::int64_t second, std::int64_t epoch_ms, const std::string& sampler,
                 const RequestCounts& tally) {
    // Left empty in a stall, where a latency of 0 would read as good news.
    const auto cell = [&](Micros latency) {
        return tally.requests() == 0 ? "" : fmt::format("{:.3f}", in_ms(latency));
    };
    const Histogram& latency = tally.latency;
    write(fmt::format("{},{},{},{},{},{},{},{},{},{},{}\n", second, epoch_ms, csv_text(sampler),
                      tally.requests(), tally.successes(), tally.errors(), cell(latency.quantile(0.5)),
                      cell(latency.quantile(0.9)), cell(latency.quantile(0.99)), cell(latency.max()),
                      fmt::join(tally.failures, ",")));
}

void Series::write(std::string_view row) {
    if (!file_) {
        return;
    }
    try {
        if (row.size() > room_) {
            throw std::runtime_error("it has reached load.log.limit");
        }
        write_all(file_.get(), row);
        room_ -= row.size();
    } catch (const std::runtime_error& error) {
        log::warning("load.csv ends here: {}", error.what());
        file_.close();
    }
}

}  // namespace failover::load
