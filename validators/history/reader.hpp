// Reads a history from JSON Lines, a JSON array or EDN.
#pragma once

#include <failover/base/files.hpp>
#include <failover/base/text.hpp>
#include <failover/history/history.hpp>

namespace failover::history {

constexpr Position max_lines = 100'000'000;

struct ReadOptions {
    bool independent = false;  // each value is a pair [key, value], as jepsen.independent writes it
};

struct SavedHistory {
    History history;
    Strings warnings;
};

// `path` may be a pipe. A last line that was cut off is left out, with a warning. Throws InputError, naming
// the line, for any other that is malformed or does not belong to `model`.
SavedHistory read_history(const fs::path& path, Model model);
SavedHistory read_history(const fs::path& path, Model model, const ReadOptions& options);

}  // namespace failover::history
