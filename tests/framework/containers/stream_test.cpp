#include <failover/containers/agent_stream.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

// A stream whose far end gives this greeting and then runs `script`.
AgentStream stream_to(const std::string& greeting, const std::string& script) {
    return {{shell_command("echo '" + greeting + "'; " + script), {"configuration"}}, {10s}};
}

TEST(AgentStream, RefusesAnImageOfAnotherFormat) {
    EXPECT_THAT(input_error_of([] { stream_to(R"({"format": 2, "version": "9.0"})", "cat"); }),
                HasSubstr("holds machine-failover 9.0"));
}

TEST(AgentStream, EndsWhenItsFarEndFallsSilent) {
    AgentStream stream = stream_to(R"({"format": 1})", "cat >/dev/null; true");
    EXPECT_THROW(stream.ask("DELETE", "/faults/a", {}, {60s}), AgentUnreachable);
    EXPECT_FALSE(stream.is_open());
}

TEST(AgentStream, WaitsForASlowAnswerWhileOthersCome) {
    AgentStream stream = stream_to(R"({"format": 1})", R"(read -r file; read -r slow
        for id in 2 3 4 5 6 7 8; do read -r quick; echo "{\"id\": $id, \"status\": 200}"; done
        echo '{"id": 1, "status": 409}'; cat >/dev/null)");
    EXPECT_EQ(stream.ask("DELETE", "/faults/a", {}, {60s}).status, 409);
}

}  // namespace
}  // namespace failover
