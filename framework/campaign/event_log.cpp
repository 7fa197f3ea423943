#include <fcntl.h>

#include <failover/base/time.hpp>
#include <failover/campaign/event_log.hpp>

namespace failover {

EventLog::EventLog(const fs::path& file) : file_(open_file(file, O_WRONLY | O_CREAT | O_APPEND)) {}

void EventLog::emit(std::string_view kind, Json fields) {
    fields["event"] = kind;
    fields["time"] = epoch_ms(Clock::now());
    const std::string line = to_text(fields) + '\n';
    const std::scoped_lock lock(mutex_);
    try {
        if (failure_.empty()) {
            write_all(file_.get(), line);
        }
    } catch (const std::system_error& error) {
        failure_ = "cannot write events.jsonl: " + error.code().message();
    }
}

std::string EventLog::failure() const {
    const std::scoped_lock lock(mutex_);
    return failure_;
}

}  // namespace failover
