#include <failover/containers/kubernetes/probes.hpp>
#include <machine-failover/protocol/container.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

ProbeProtection protection_of(const std::string& probe, bool clients_on_node) {
    Json pod = Json::parse(R"({"status": {"podIP": "10.0.0.5"},
        "spec": {"containers": [{"name": "db", "ports": [{"name": "client", "containerPort": 2379}]}]}})");
    pod["spec"]["containers"][0]["livenessProbe"] = Json::parse(probe);
    return protect_probes(Pod(pod), {{.name = "db", .container = "db", .port = 2379}}, clients_on_node);
}

TEST(KubeletProbes, AreSparedAsNarrowlyAsTheyCanBeTold) {
    const std::string request = "GET /health HTTP/1.1\r\nHost: 10.0.0.5:2379\r\nUser-Agent: ";
    EXPECT_THAT(protection_of(R"({"httpGet": {"path": "health", "port": "client"}})", true).spared,
                ElementsAre("2379/http/" + std::to_string(request.size())));
    EXPECT_THAT(protection_of(R"({"tcpSocket": {"port": 2379}})", true).spared, ElementsAre("2379/tcp"));
    EXPECT_THAT(protection_of(R"({"grpc": {"port": 9000}})", true).spared, ElementsAre("9000/any"));
    EXPECT_THAT(protection_of(R"({"exec": {"command": ["true"]}})", true).spared, IsEmpty());
}

TEST(KubeletProbes, NeverShieldTheCampaignsOwnClients) {
    const std::string encrypted = R"({"httpGet": {"scheme": "HTTPS", "port": 2379}})";
    EXPECT_THAT(protection_of(encrypted, false).spared, ElementsAre("2379/any"));
    EXPECT_THAT(protection_of(encrypted, true).spared, IsEmpty());
    EXPECT_THAT(protection_of(encrypted, true).exposed, ElementsAre("the livenessProbe of db"));
}

TEST(KubeletProbes, AreRefusedInAnyOtherForm) {
    for (const char* const text :
         {"80", "0/tcp", "80/udp", "80/http", "80/http/209", "80/any/5", "80 accept/tcp"}) {
        EXPECT_THAT(input_error_of([&] { SparedProbe::parse(text); }), HasSubstr("is not PORT/any")) << text;
    }
}

TEST(Pod, KnowsAContainerInBackOffFromOneThatHasNeverStarted) {
    const Pod pod(Json::parse(R"({"status": {"containerStatuses": [
        {"name": "old", "containerID": "a", "state": {"waiting": {"reason": "CrashLoopBackOff"}},
         "lastState": {"terminated": {"containerID": "a", "exitCode": 137}}},
        {"name": "new", "state": {"waiting": {"reason": "ContainerCreating"}}}]}})"));
    EXPECT_TRUE(pod.run_of("old").ended);
    EXPECT_EQ(pod.run_of("old").last_exit, 137);
    EXPECT_FALSE(pod.run_of("new").ended);
    EXPECT_FALSE(pod.run_of("new").running);
}

TEST(Pod, NeverTakesASidecarForTheServer) {
    const Pod pod(Json::parse(R"({"spec": {"containers": [
        {"name": "side"}, {"name": "db"}, {"name": "proxy", "ports": [{"containerPort": 80}]}]}})"));
    EXPECT_EQ(pod.container_for("db", 80), "proxy");
    EXPECT_EQ(pod.container_for("db", 6379), "db");
    EXPECT_EQ(pod.container_for("redis", 6379), "");
}

TEST(Pod, IsSelectedOnlyByAllOfASelectorsLabels) {
    const Pod pod(Json::parse(R"({"metadata": {"labels": {"app": "db", "tier": "back"}}})"));
    EXPECT_TRUE(pod.is_selected_by({{"app", "db"}}));
    EXPECT_FALSE(pod.is_selected_by({{"app", "db"}, {"tier", "front"}}));
    EXPECT_FALSE(pod.is_selected_by(Json()));
}

}  // namespace
}  // namespace failover
