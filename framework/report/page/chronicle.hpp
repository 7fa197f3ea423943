// Folds a run's events into what a page draws: a row for each task, and an episode, with every detail, for a
// few. Its size is bounded. assets/data.d.ts describes the result. Belongs to one thread.
#pragma once

#include <deque>

#include <failover/base/json.hpp>

namespace failover {

class Chronicle {
public:
    // How many are kept. The first tasks that did not pass are kept besides.
    struct Limits {
        std::size_t rows = 10'000;
        std::size_t episodes = 30;
    };

    explicit Chronicle(Limits limits);

    void add(const Json& event);
    Json data() const;

    // Parts of data(). The episode is the one under way, and the row that of the last finished task; each is
    // null while there is none.
    const Json& run() const { return run_; }
    std::int64_t latest() const { return latest_; }
    const Json& episode() const { return episodes_.last; }
    const Json& last_row() const { return rows_.last; }

    // Its whole state but the limits, for a checkpoint.
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Chronicle, run_, tasks_, latest_, episodes_, rows_, notes_, coverage_,
                                   kept_by_verdict_)

private:
    // Only the last item is unpacked, and may change. Text takes a fifth of the memory.
    struct Items {
        std::vector<std::string> kept_before;  // kept, and older than all of `earlier`
        std::deque<std::string> earlier;
        Json last;  // null while there is none

        void add(Json item, std::size_t limit);
    };
    friend void to_json(Json& json, const Items& items);
    friend void from_json(const Json& json, Items& items);

    void begin_episode(Json episode, std::int64_t time);
    void add_members(const Json& event);
    void add_fault(const Json& event);
    void add_load(const Json& event);
    void add_resources(const Json& event);
    void add_sample(const char* chart, const std::string& line, std::int64_t time, const Json& value);
    void finish_task(const Json& event);

    Limits limits_;
    Json run_ = Json::object();
    std::int64_t tasks_ = 0;
    std::int64_t latest_ = 0;  // the time of the last event
    // The last is under way. An episode lasts until the next task is planned; the first has no task.
    Items episodes_;
    Items rows_;
    std::deque<Json> notes_;
    Json coverage_;  // the latest such event, or null
    std::map<std::string, int> kept_by_verdict_;
};

}  // namespace failover
