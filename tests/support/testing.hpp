// What every test may use.
#pragma once

#include <gmock/gmock.h>

#include <failover/base/error.hpp>
#include <failover/base/subprocess.hpp>

namespace failover {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

fs::path source_path(const fs::path& relative);
fs::path built_program(std::string_view name);

// The message of the InputError that `action` throws, or "no error".
std::string input_error_of(const std::function<void()>& action);

struct ProgramRun {
    int status = -1;  // -1: it timed out
    std::string out;
    std::string err;
};

std::ostream& operator<<(std::ostream& stream, const ProgramRun& run);

// Runs a command to its end with its two output streams kept apart.
ProgramRun run_program(Command command, Duration timeout = 120s);
// The built `failover` with these arguments.
ProgramRun run_failover(Strings arguments, Duration timeout = 120s);

}  // namespace failover
