// The first way in which a script broke, kept where every thread that runs it can see it. Thread-safe.
#pragma once

#include <mutex>
#include <stop_token>
#include <string>

namespace failover {

class Trouble {
public:
    void note(const std::string& message) {
        {
            const std::scoped_lock lock(mutex_);
            message_ = message_.empty() ? message : message_;
        }
        noted_.request_stop();
    }

    // Empty if there was none.
    std::string message() const {
        const std::scoped_lock lock(mutex_);
        return message_;
    }

    std::stop_token token() const { return noted_.get_token(); }

    // Why the latest request got no answer. Empty once one does.
    void set_silence(const std::string& why) {
        const std::scoped_lock lock(mutex_);
        silence_ = why;
    }

    std::string silence() const {
        const std::scoped_lock lock(mutex_);
        return silence_;
    }

private:
    mutable std::mutex mutex_;
    std::string message_;
    std::string silence_;
    std::stop_source noted_;
};

}  // namespace failover
