// A trial gives one input to one of the project's parsers, and checks what that promises for any input.
// Everything here belongs to one thread.
#pragma once

#include <map>
#include <stdexcept>

#include <failover/base/files.hpp>

namespace failover::fuzz {

// Returns whether the parser accepted the input. Any exception is a finding.
using Trial = bool (*)(std::string_view input);

// By their folder in corpus/. A program links the agent's or the framework's.
const std::map<std::string, Trial>& trials();

// Throws std::logic_error(promise) unless it is kept.
void require(bool kept, std::string_view promise);

// Removes the first line from `text`.
std::string take_first_line(std::string_view& text);

// A file that holds `content` until the next call.
fs::path scratch_file(std::string_view content);

}  // namespace failover::fuzz
