#include <map>

#include <failover/base/text.hpp>
#include <failover/workload/history_folder.hpp>

namespace failover::workload {
namespace {

fs::path marker_of(fs::path history) {
    return history.replace_extension(".keep");
}

}  // namespace

void keep_history(const fs::path& history) {
    write_file(marker_of(history), "");
}

void prune_histories(const fs::path& folder, std::int64_t bytes) {
    std::map<std::int64_t, fs::path, std::greater<>> newest_first;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const fs::path& path = entry.path();
        const auto task = parse_number<std::int64_t>(path.stem().string());
        if (task && path.extension() == ".jsonl" && !fs::exists(marker_of(path))) {
            newest_first[*task] = path;
        }
    }
    for (const auto& [task, path] : newest_first) {
        bytes -= static_cast<std::int64_t>(fs::file_size(path));
        if (bytes < 0) {
            fs::remove(path);
        }
    }
}

}  // namespace failover::workload
