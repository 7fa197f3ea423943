#include <fcntl.h>

#include <failover/load/plan/csv.hpp>
#include <tests/framework/load/support/load_process.hpp>

namespace failover::load {

CsvRows read_csv_rows(const fs::path& file) {
    const std::vector<Strings> table = parse_csv(read_file(file));
    CsvRows rows(table.size() - 1);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t column = 0; column < table[0].size(); ++column) {
            rows[row][table[0][column]] = table[row + 1][column];
        }
    }
    return rows;
}

std::ostream& operator<<(std::ostream& stream, const LoadOutcome& outcome) {
    return stream << "exit status " << outcome.status << '\n' << outcome.output;
}

LoadProcess::LoadProcess(const std::string& elements, const Strings& arguments, const std::string& command) {
    Strings argv{built_program("failover"), command, "--out", run_dir()};
    if (!elements.empty()) {
        argv.push_back(directory_ / "load.xml");
        write_file(argv.back(), "<configuration>" + elements + "</configuration>");
    }
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    const Descriptor output = open_file(directory_ / "output", O_WRONLY | O_CREAT);
    process_.emplace(Command{
        .argv = argv, .directory = directory_.path(), .output = output.get(), .errors = output.get()});
}

LoadOutcome LoadProcess::finish() {
    LoadOutcome outcome{process_->wait(120s).value_or(-1), read_file(directory_ / "output")};
    if (fs::exists(run_dir() / "result.json")) {
        outcome.result = parse_json(read_file(run_dir() / "result.json"), "result.json");
        outcome.load = outcome.result["load"];
    }
    return outcome;
}

}  // namespace failover::load
