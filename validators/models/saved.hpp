// Judges a saved history by one of this folder's models, while it is being read. Thread-safe.
#pragma once

#include <failover/history/reader.hpp>
#include <failover/models/isolation.hpp>
#include <failover/models/log.hpp>

namespace failover::models {

enum class ModelKind { list_append, bank, mutex, log };
constexpr std::array<std::string_view, 4> model_kind_names{"list-append", "bank", "mutex", "log"};

struct ModelOptions {
    ModelKind kind = ModelKind::list_append;
    Isolation isolation = Isolation::strict_serializable;  // for list-append
    std::optional<std::int64_t> total;                     // for bank
    LogAllowances allowances;                              // for log
};

std::unique_ptr<Judge> make_judge(const ModelOptions& options);

struct SavedResult {
    Result result;
    std::int64_t operations = 0;
    std::int64_t successes = 0;
    Strings warnings;
};

// Reads the file as history::read_history does, and throws InputError likewise.
SavedResult judge_file(const fs::path& path, const ModelOptions& model,
                       const history::ReadOptions& reading = {});

}  // namespace failover::models
