// One node with a volume, and on it the service `db`: the program in ../subject, which tells what it sees.
#pragma once

#include <failover/base/privileges.hpp>
#include <tests/machine-failover/support/testbed.hpp>
#include <tests/support/testing.hpp>

namespace failover {

enum class Rights { callers, mapped_root };

fs::path subject_program(std::string_view name = "subject");
// Those that run `machine-failover COMMAND`.
Processes agent_processes(std::string_view command);

class SubjectTest : public testing::TestWithParam<Rights> {
protected:
    SubjectTest();

    // Starts the agent with a 32 MiB volume and a service that runs `script` as nobody in its dir.
    void start_service(const std::string& script, const std::string& attributes = {});
    void start_subject(const std::string& manner = {}, const std::string& attributes = {});
    // What runs the subject from a script.
    static std::string subject_script(const std::string& manner = {});

    // The subject's answer, or "no answer".
    std::string ask(const std::string& request, Duration timeout = 20s);
    Duration time_to(const std::string& request);
    bool answers();

    // Both expect a proof, and return its evidence. `service` is filled in where the fault takes one.
    Json inject(const std::string& id, const std::string& type, FaultParameters params = {},
                Duration lease = 60s);
    Json heal(const std::string& id);
    std::string refusal(const std::string& type, FaultParameters params = {});
    std::string obstacle(const std::string& type);
    ProcessId process();

    Testbed bed;
    TestNode& node = bed[0];
    const fs::path volume = node.dir / "volume";
    const fs::path dir = volume / "db";
};

std::string name_of_rights(const testing::TestParamInfo<Rights>& info);

#define WITH_ANY_RIGHTS(Suite) \
    INSTANTIATE_TEST_SUITE_P(As, Suite, testing::Values(Rights::callers, Rights::mapped_root), name_of_rights)
#define WITH_CALLERS_RIGHTS(Suite) \
    INSTANTIATE_TEST_SUITE_P(As, Suite, testing::Values(Rights::callers), name_of_rights)

}  // namespace failover
