#include <tests/fuzz/framework/trials.hpp>

namespace failover::fuzz {

const std::map<std::string, Trial>& trials() {
    static const std::map<std::string, Trial> all{
        {"framework/expansion", try_expansion}, {"framework/histories", try_history},
        {"framework/hours", try_hours},         {"framework/payloads", try_payload},
        {"framework/quantities", try_quantity}, {"framework/replies", try_reply},
        {"framework/selectors", try_selectors}, {"framework/task-records", try_task_records},
        {"framework/edn", try_history_forms},   {"framework/models", try_models},
    };
    return all;
}

}  // namespace failover::fuzz
