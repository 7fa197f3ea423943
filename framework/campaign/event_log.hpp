// Appends events to events.jsonl, which readers follow at their own pace. Thread-safe.
#pragma once

#include <mutex>

#include <failover/base/files.hpp>
#include <failover/core/events.hpp>

namespace failover {

class EventLog final : public EventSink {
public:
    explicit EventLog(const fs::path& file);

    void emit(std::string_view kind, Json fields) override;

    // Why an event could not be written, or empty. After that none is, so the log has no hole in it.
    std::string failure() const;

private:
    mutable std::mutex mutex_;
    Descriptor file_;
    std::string failure_;
};

}  // namespace failover
