// Runs the built `failover` as a user would, and reads what it leaves behind.
#pragma once

#include <failover/base/json.hpp>
#include <tests/support/testing.hpp>

namespace failover {

// The lines of a JSON Lines file whose `event` is `kind`. A missing file has none.
std::vector<Json> records_in(const fs::path& file, const std::string& kind);

struct FinishedRun : ProgramRun {
    fs::path dir;

    Json result() const { return Json::parse(read_file(dir / "result.json")); }
    std::vector<Json> journal(const std::string& kind) const { return records_in(dir / "tasks.jsonl", kind); }
    std::vector<Json> events(const std::string& kind) const { return records_in(dir / "events.jsonl", kind); }
};

class Workspace : public TempDir {
public:
    // Writes Failover.xml with `content` inside <configuration>, and returns its path.
    fs::path configure(const std::string& content) const;
    // `failover ARGUMENTS... --out` a new directory.
    FinishedRun run(Strings arguments);
    FinishedRun run_config(const std::string& content) { return run({"run", configure(content)}); }

private:
    int runs_ = 0;
};

fs::path example_file(const std::string& name);

// A lab with one Redis that keeps every write, unless var.appendonly is "no". Tasks come from the file.
std::string single_redis_lab();

}  // namespace failover
