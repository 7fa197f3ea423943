// Appends events to events.jsonl, which readers follow at their own pace. Thread-safe.
#pragma once

#include <mutex>

#include <failover/base/files.hpp>
#include <failover/config/censor.hpp>
#include <failover/core/events.hpp>

namespace failover {

class EventLog final : public EventSink {
public:
    // Goes on after the last whole line of the last part.
    explicit EventLog(fs::path file);

    // From now on, leaves the configuration's secrets out and divides events.max.size among parts. Call it
    // before other threads emit.
    void configure(const Config& config, const Settings& settings);

    void emit(std::string_view kind, Json fields) override;

    // Why an event could not be written, or empty. After that none is, so the log has no hole in it.
    std::string failure() const;

private:
    void open_part();

    fs::path first_;
    std::optional<Censor> censor_;
    std::size_t part_limit_ = std::numeric_limits<std::size_t>::max();
    mutable std::mutex mutex_;  // guards what follows
    int part_;
    std::size_t part_size_ = 0;
    Descriptor file_;
    std::string failure_;
};

}  // namespace failover
