// Gives the real programs a file of each kind that people write or edit.
#pragma once

#include <tests/framework/support/workspace.hpp>

namespace failover {

inline std::string repeated(const std::string& text, int times) {
    std::string all;
    for (int count = 0; count < times; ++count) {
        all += text;
    }
    return all;
}

inline testing::AssertionResult refused(const ProgramRun& run, const std::string& cause) {
    return testing::AssertionResult(run.status == 3 && run.err.find(cause) != std::string::npos)
           << "expected '" << cause << "', with status " << run.status << ": " << run.err.substr(0, 1000);
}

class Inputs : public testing::Test {
protected:
    static constexpr const char* pause = R"(<action type="PauseProcess" target="n1"/>)";

    static std::string configuration(const std::string& content) {
        return "<configuration>" + content + single_redis_lab() + "</configuration>\n";
    }

    fs::path save(const fs::path& name, const std::string& bytes) const {
        write_file(dir / name, bytes, 0700);
        return dir / name;
    }

    // `content` begins on line 1.
    ProgramRun validate(const std::string& content) const {
        return run_failover({"validate", save("Failover.xml", configuration(content + pause))});
    }

    ProgramRun with_csv(const std::string& bytes) const {
        save("users.csv", bytes);
        return validate(R"(<load><csv file="users.csv"/><redis address="n1">GET ${user}</redis></load>)");
    }

    ProgramRun check(const std::string& history) const {
        return run_failover({"check", "--model", "register", save("history.jsonl", history)});
    }

    FinishedRun replay(const std::string& journal) {
        save("tasks.jsonl", journal);
        return replay_saved();
    }

    FinishedRun replay_saved() {
        dir.configure(single_redis_lab());
        return dir.run({"replay", dir.path(), "--task", "7", "--dry-run"});
    }

    Workspace dir;
};

}  // namespace failover
