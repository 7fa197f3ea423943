// The built `failover`, applying load in the background.
#pragma once

#include <failover/base/json.hpp>
#include <tests/support/testing.hpp>

namespace failover::load {

using CsvRows = std::vector<std::map<std::string, std::string>>;

CsvRows read_csv_rows(const fs::path& file);

struct LoadOutcome {
    int status = -1;
    std::string output;  // both streams
    Json result;         // result.json, or null
    Json load;           // its "load"
};

std::ostream& operator<<(std::ostream& stream, const LoadOutcome& outcome);

class LoadProcess {
public:
    // `elements` go into a <configuration>; if there are none, no file is named.
    explicit LoadProcess(const std::string& elements, const Strings& arguments = {},
                         const std::string& command = "load");

    void signal(int number) { process_->signal(number); }
    LoadOutcome finish();
    fs::path run_dir() const { return directory_ / "run"; }

private:
    TempDir directory_;
    std::optional<Subprocess> process_;
};

}  // namespace failover::load
