#include <fcntl.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/time.hpp>
#include <failover/record/event_files.hpp>
#include <failover/record/event_log.hpp>

namespace failover {

EventLog::EventLog(fs::path file) : first_(std::move(file)), part_(last_event_part(first_)) {
    open_part();
    // A full disk or a kill may have left half a line, which would spoil the next.
    off_t end = lseek(file_.get(), 0, SEEK_END);
    for (char last = 0; end > 0 && pread(file_.get(), &last, 1, end - 1) == 1 && last != '\n';) {
        --end;
    }
    check_errno(ftruncate(file_.get(), end), "cannot write events.jsonl");
    part_size_ = end;
}

void EventLog::open_part() {
    file_ = open_file(event_part(first_, part_), O_RDWR | O_CREAT | O_APPEND);
    part_size_ = 0;
}

void EventLog::configure(const Config& config, const Settings& settings) {
    censor_.emplace(config);
    part_limit_ = settings.bytes("events.max.size") / event_parts_kept;
}

void EventLog::emit(std::string_view kind, Json fields) {
    if (censor_) {
        censor_->apply(fields);
    }
    fields["event"] = kind;
    fields["time"] = epoch_ms(Clock::now());
    const std::string line = to_text(fields) + '\n';
    const std::scoped_lock lock(mutex_);
    try {
        if (failure_.empty()) {
            if (part_size_ > 0 && part_size_ + line.size() > part_limit_) {
                ++part_;
                open_part();
            }
            write_all(file_.get(), line);
            part_size_ += line.size();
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
