// A lab whose service does nothing, so that only the scripts matter.
#pragma once

#include <tests/framework/support/workspace.hpp>
#include <tests/machine-failover/fleet/fleet.hpp>

namespace failover {

class Scripted : public ::testing::Test {
protected:
    // Of two properties with one name the later holds, so `elements` can replace any.
    fs::path configure(const std::string& elements) const {
        return workspace.configure(property("rounds", "1") +
                                   property("action.provider", "FileActionProvider") +
                                   property("policy", "OneByOneActionPolicy") + property("task.period", "0") +
                                   property("action.duration", "0") + property("http.port", "-1") +
                                   property("heal.dir", "owed") + property("output.dir", "runs") +
                                   property("script.checker", "true") + R"(
            <cluster lab="true">
              <service name="idle" nodes="n1,n2" port="7000"><start>sleep 600</start><ready>true</ready></service>
            </cluster>)" + elements);
    }

    FinishedRun run(const std::string& elements) { return workspace.run({"run", configure(elements)}); }

    void write_script(const std::string& name, const std::string& body) const {
        fs::create_directories((workspace / name).parent_path());
        write_file(workspace / name, "#!/bin/sh\n" + body + '\n', 0755);
    }

    void expect_ending(const std::string& elements, int status, const std::string& message) {
        const FinishedRun ended = run(elements);
        EXPECT_EQ(ended.status, status) << elements << '\n' << ended;
        EXPECT_THAT(ended.out + ended.err, HasSubstr(message)) << elements;
    }

    const std::string harmless = "<action type='Script' inject='true'/>";
    Workspace workspace;
};

}  // namespace failover
