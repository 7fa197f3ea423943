#include <fcntl.h>

#include <tests/support/testing.hpp>

namespace failover {

fs::path source_path(const fs::path& relative) {
    return fs::path(FAILOVER_SOURCE_DIR) / relative;
}

fs::path built_program(std::string_view name) {
    return fs::path(FAILOVER_BIN_DIR) / name;
}

std::string input_error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

std::ostream& operator<<(std::ostream& stream, const ProgramRun& run) {
    return stream << "status " << run.status << "\n--- out\n" << run.out << "--- err\n" << run.err;
}

ProgramRun run_program(Command command, Duration timeout) {
    const TempDir streams;
    const Descriptor out = open_file(streams / "out", O_WRONLY | O_CREAT);
    const Descriptor err = open_file(streams / "err", O_WRONLY | O_CREAT);
    command.output = out.get();
    command.errors = err.get();
    const int status = Subprocess(command).wait(timeout).value_or(-1);
    return {status, read_file(streams / "out"), read_file(streams / "err")};
}

ProgramRun run_failover(Strings arguments, Duration timeout) {
    arguments.insert(arguments.begin(), built_program("failover"));
    return run_program({.argv = std::move(arguments)}, timeout);
}

}  // namespace failover
