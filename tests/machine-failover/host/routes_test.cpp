#include <fmt/core.h>

#include <machine-failover/agent/request_body.hpp>
#include <machine-failover/agent/routes.hpp>

#include "node_files.hpp"

namespace failover {
namespace {

class Routes : public NodeFiles {
protected:
    std::string ask(const std::string& method, const std::string& path, const std::string& body = {}) {
        const AgentReply reply = handle_request(*host, {method, path, body, "test"});
        return fmt::format("{} {}", reply.status, reply.body.value("error", ""));
    }

    std::unique_ptr<Host> host = load(R"(<property name="audit.limit" value="4k"/>
        <service name="db" pidfile="db.pid"/><service name="web"><run>true</run></service>)");
};

TEST_F(Routes, ABadRequestIsRefusedWithItsCauseAndLeavesNothing) {
    const auto with = [](const std::string& type, const std::string& params) {
        return fmt::format(R"({{"type":"{}","lease_ms":1000,"params":{}}})", type, params);
    };
    for (const auto& [body, cause] : std::map<std::string, std::string>{
             {"{", "body"},
             {"[]", "must be a JSON object"},
             {std::string(5000, '['), "body"},
             {R"({"typ":"x"})", "did you mean 'type'"},
             {R"({"type":"PauseProcess"})", "lease_ms"},
             {R"({"type":"PauseProcess","lease_ms":-1})", "lease_ms"},
             {R"({"type":"PauseProcess","lease_ms":"5"})", "lease_ms"},
             {R"({"type":"PauseProcess","lease_ms":1e30})", "lease.max"},
             {R"({"type":7,"lease_ms":1})", "type must be a string"},
             {with("PauseProces", "{}"), "did you mean 'PauseProcess'"},
             {with("PauseProcess", "[]"), "params must be"},
             {with("PauseProcess", "{}"), "'service' is required"},
             {with("PauseProcess", R"({"service":{}})"), "expected a string"},
             {with("PauseProcess", R"({"service":"dbb"})"), "did you mean 'db'"},
             {with("PauseProcess", R"({"service":"db; true"})"), "not a name"},
             {with("PauseProcess", R"({"service":"db","pid":1})"), "unknown parameter 'pid'"},
             {with("StopProcess", R"({"service":"web","grace":"1d"})"), "at most"}}) {
        EXPECT_THAT(ask("PUT", "/v1/faults/a", body), AllOf(testing::StartsWith("400"), HasSubstr(cause)));
    }
    EXPECT_FALSE(host->ledger().find("a"));
}

TEST_F(Routes, UnknownPathsMethodsAndIdsAreToldApart) {
    EXPECT_THAT(ask("GET", "/v2/status"), testing::StartsWith("404"));
    EXPECT_EQ(ask("GET", "/v1/faults/a"), "405 /v1/faults/a takes PUT or DELETE");
    EXPECT_THAT(ask("DELETE", "/v1/faults/../x"), HasSubstr("400 '../x' is not a name"));
    EXPECT_THAT(ask("DELETE", "/v1/faults/"), testing::StartsWith("400"));
    EXPECT_THAT(ask("POST", "/v1/services/db/start"), HasSubstr("409 service db has no <start>"));
}

TEST_F(Routes, StatusSaysWhatWorksForWhichService) {
    const AgentStatus status = handle_request(*host, {"GET", "/v1/status"}).body;
    EXPECT_EQ(status.obstacle("KillProcess"), "");
    EXPECT_EQ(status.obstacle("KillProcess", "web"), "");
    EXPECT_THAT(status.obstacle("KillProcess", "db"), HasSubstr("<start>"));
    EXPECT_THAT(status.obstacle("KillProcess", "nobody"), HasSubstr("unknown service"));
    EXPECT_THAT(status.obstacle("Reboot"), HasSubstr("safety.allow"));
    EXPECT_THAT(status.obstacle("Meteor"), HasSubstr("does not know"));
    EXPECT_THAT(status.services.at(0).reason, HasSubstr("db.pid"));
}

TEST_F(Routes, TheAuditLogKeepsUnderItsCap) {
    for (int request = 0; request < 200; ++request) {
        ask("PUT", "/v1/faults/a", "{");
    }
    EXPECT_LE(fs::file_size(dir / "state/audit.jsonl"), 4096U);
    EXPECT_LE(fs::file_size(dir / "state/audit.jsonl.1"), 4096U);
    EXPECT_EQ(Json::parse(tail_file(dir / "state/audit.jsonl", 1)).at("event"), "refused");
}

TEST(RequestBody, ParametersOfAnyJsonTypeBecomeText) {
    const RequestBody body(R"({"params":{"a":"x","b":1.5,"c":true,"d":["y",2]}})", {"params"});
    EXPECT_EQ(body.params(), (FaultParameters{{"a", "x"}, {"b", "1.5"}, {"c", "true"}, {"d", "y,2"}}));
}

}  // namespace
}  // namespace failover
