// Upkeep of the history that `serve` and `collect` repeat. An object belongs to one thread.
#pragma once

#include <functional>
#include <utility>

#include <failover/base/log.hpp>

namespace failover {

// Runs `work`, and says so once if it fails, however often it does.
class HistoryChore {
public:
    void attempt(const std::function<void()>& work) {
        try {
            work();
            problem_.clear();
        } catch (const std::exception& error) {
            if (std::exchange(problem_, error.what()) != error.what()) {
                log::warning("the history cannot be updated for now: {}", problem_);
            }
        }
    }

private:
    std::string problem_;
};

}  // namespace failover
