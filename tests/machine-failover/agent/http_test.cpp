#include <csignal>
#include <thread>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <tests/machine-failover/support/ticker.hpp>
#include <tests/support/testing.hpp>

namespace failover {
namespace {

constexpr const char* pause_db = R"({"type":"PauseProcess","lease_ms":60000,"params":{"service":"db"}})";

class Http : public testing::Test {
protected:
    void start(const std::string& elements = {}) {
        node.start_agent(ticker_service("db") + elements);
        node.agent().start_service("db");
        ASSERT_TRUE(ticks(node, "db"));
    }
    // The body, then the status.
    std::string curl(const std::string& path, const std::string& options, const std::string& token) {
        return node
            .shell(fmt::format("curl -s --noproxy '*' -w '%{{http_code}}' -H 'Authorization: {}' {} {}{}",
                               token, options, node.endpoint().url, path))
            .output;
    }
    std::string curl(const std::string& path, const std::string& options) {
        return curl(path, options, "Bearer " + node.endpoint().token);
    }
    Descriptor connect_and_send(const std::string& bytes) {
        Descriptor client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        const sockaddr_in to{AF_INET, htons(default_agent_port), {inet_addr(node.address.c_str())}};
        check_errno(connect(client.get(), reinterpret_cast<const sockaddr*>(&to), sizeof to), "connect");
        send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        return client;
    }
    // NAME.pem and NAME.key, signed by `authority` or else by itself.
    void make_certificate(const std::string& name, const std::string& authority = {}) {
        const std::string signing =
            authority.empty() ? ""
                              : fmt::format("-CA {0}.pem -CAkey {0}.key -addext subjectAltName=IP:{1}",
                                            authority, node.address);
        const CommandResult made =
            node.shell(fmt::format("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                                   "-subj /CN={0} -keyout {0}.key -out {0}.pem {1}",
                                   name, signing));
        ASSERT_TRUE(made.ok()) << made.describe();
    }
    ProgramRun serve(const std::string& properties) {
        write_file(node.dir / "second.xml", fmt::format(R"(<configuration>
            <property name="token.file" value="token"/><property name="state.dir" value="second"/>{}
            </configuration>)",
                                                        properties));
        return run_program(node.inside({.argv = {built_program("machine-failover"), "serve", "--config",
                                                 node.dir / "second.xml"}}),
                           20s);
    }

    Testbed bed;
    TestNode& node = bed[0];
};

TEST_F(Http, EveryRouteNeedsTheExactToken) {
    start();
    const std::string token = node.endpoint().token;
    for (const std::string& wrong : Strings{"", "Bearer ", "Bearer x", "Basic " + token,
                                            "Bearer " + token + "x", "Bearer " + token.substr(1)}) {
        EXPECT_THAT(curl("/v1/faults/a", fmt::format("-X PUT -d '{}'", pause_db), wrong),
                    testing::EndsWith("401"));
    }
    EXPECT_THAT(curl("/v1/status", "", ""), testing::EndsWith("401"));
    EXPECT_THAT(curl("/nowhere", "", ""), testing::EndsWith("401"));
    EXPECT_THAT(node.agent().list(), IsEmpty());
    EXPECT_THAT(read_file(node.dir / "state/audit.jsonl"),
                AllOf(HasSubstr("unauthorised"), Not(HasSubstr(token))));
}

TEST_F(Http, CurlCanDriveIt) {
    start();
    EXPECT_THAT(curl("/v1/faults/a", fmt::format("-X PUT -d '{}'", pause_db)),
                HasSubstr("\"proven\":true}\n200"));
    EXPECT_TRUE(stands_still(node, "db"));
    EXPECT_THAT(curl("/v1/faults/a", "-X DELETE"), HasSubstr("\"proven\":true}\n200"));
    EXPECT_EQ(curl("/v1/faults", ""), "{\"faults\":[]}\n200");
    EXPECT_THAT(curl("/v1/services/db/start", "-X POST"), testing::EndsWith("200"));
    EXPECT_THAT(curl("/v1/faults/b", "-X PUT -F a=b"), testing::EndsWith("415"));
}

TEST_F(Http, BodiesAreCappedHoweverTheyArrive) {
    start();
    write_file(node.dir / "small", pause_db);
    write_file(node.dir / "large", std::string(100'000, ' ') + pause_db);
    ASSERT_TRUE(node.shell("gzip -k small large").ok());
    const std::string chunked = "-X PUT -H 'Transfer-Encoding: chunked' --data-binary @";
    const std::string zipped = "-X PUT -H 'Content-Encoding: gzip' --data-binary @";
    for (const std::string& how :
         Strings{"-X PUT --data-binary @large", chunked + "large", zipped + "large.gz"}) {
        EXPECT_THAT(curl("/v1/faults/a", how), testing::EndsWith("413")) << how;
    }
    EXPECT_THAT(node.agent().list(), IsEmpty());
    EXPECT_THAT(curl("/v1/faults/a", chunked + "small"), testing::EndsWith("200"));
    EXPECT_THAT(curl("/v1/faults/b", zipped + "small.gz"), testing::EndsWith("200"));
}

TEST_F(Http, HeadersWithoutEndAreCutOff) {
    start();
    std::string request = "GET /v1/status HTTP/1.1\r\n";
    while (request.size() < 300'000) {
        request += "X-Padding: 0123456789\r\n";
    }
    const Descriptor client = connect_and_send(request);
    pollfd closed{.fd = client.get(), .events = POLLRDHUP};
    EXPECT_EQ(poll(&closed, 1, 8000), 1);
}

TEST_F(Http, SlowClientsCannotBlockAHeal) {
    start();
    ASSERT_TRUE(node.apply("a", "PauseProcess", {{"service", "db"}}).proven);
    const Strings beginnings{
        "", "GET /v1/sta",
        fmt::format("PUT /v1/faults/b HTTP/1.1\r\nAuthorization: Bearer {}\r\nContent-Length: 99\r\n\r\n{{",
                    node.endpoint().token)};
    std::vector<Descriptor> stalled(900);
    for (std::size_t index = 0; index < stalled.size(); ++index) {
        stalled[index] = connect_and_send(beginnings[index % beginnings.size()]);
    }
    // Sooner than the stalled requests would time out.
    EXPECT_TRUE(AgentClient(node.endpoint()).heal("a", {.timeout = 8s}).proven);
    EXPECT_TRUE(ticks(node, "db"));
    EXPECT_LT(usage_of({identify_process(node.agent_process().pid()).value()}).threads, 300);
}

TEST_F(Http, TlsChecksBothEnds) {
    make_certificate("ca");
    make_certificate("other");
    make_certificate("agent", "ca");
    make_certificate("client", "ca");
    const std::string tls = R"(<property name="listen.insecure" value="false"/>
        <property name="tls.cert" value="agent.pem"/><property name="tls.key" value="agent.key"/>)";
    const auto status_with = [&](const std::string& ca, const std::string& certificate) {
        AgentEndpoint endpoint = node.endpoint();
        endpoint.url.insert(4, "s");
        endpoint.ca = node.dir / (ca + ".pem");
        if (!certificate.empty()) {
            endpoint.cert = node.dir / (certificate + ".pem");
            endpoint.key = node.dir / (certificate + ".key");
        }
        return AgentClient(endpoint).status();
    };
    node.start_agent(tls);
    EXPECT_EQ(status_with("ca", "").node, "n1");
    EXPECT_THROW(status_with("other", ""), AgentUnreachable);
    EXPECT_THROW(node.agent().status(), AgentUnreachable);

    node.start_agent(tls + R"(<property name="tls.ca" value="ca.pem"/>)");
    EXPECT_EQ(status_with("ca", "client").node, "n1");
    EXPECT_THROW(status_with("ca", ""), AgentUnreachable);
    EXPECT_THROW(status_with("ca", "other"), AgentUnreachable);
}

TEST_F(Http, AnAgentThatCannotServeSafelySaysWhy) {
    start();
    const auto property = [](const std::string& name, const std::string& value) {
        return fmt::format(R"(<property name="{}" value="{}"/>)", name, value);
    };
    for (const auto& [properties, cause] : std::map<std::string, std::string>{
             {property("listen", "10.77.0.1:9000"), "plain HTTP off loopback"},
             {property("listen", "10.77.0.1:9982") + property("listen.insecure", "true"),
              "10.77.0.1:9982: Address already in use"},
             {property("token.file", ""), "never serves without a token"},
             {property("tls.cert", "token"), "tls.cert: cannot use"},
             {property("tls.ca", "token"), "both tls.cert and tls.key"},
             {property("state.dir", "state"), "another agent is using"}}) {
        const ProgramRun run = serve(properties);
        EXPECT_EQ(run.status, 3) << run;
        EXPECT_THAT(run.err, HasSubstr(cause));
    }
}

TEST_F(Http, TheClientGivesUpAtItsDeadlineOrWhenStopped) {
    start();
    node.agent_process().signal(SIGSTOP);
    ASSERT_TRUE(
        wait_for([&] { return is_stopped(identify_process(node.agent_process().pid()).value()); }, 20s));
    EXPECT_THROW(node.agent().status({.timeout = 100ms}), AgentUnreachable);
    std::stop_source stop;
    const std::jthread stopper([&] {
        sleep_for(100ms);
        stop.request_stop();
    });
    EXPECT_THAT([&] { node.agent().status({10min, stop.get_token()}); },
                testing::ThrowsMessage<AgentUnreachable>(HasSubstr("interrupted")));
}

TEST_F(Http, TheShippedFileServes) {
    fs::copy_file(source_path("conf/machine-failover.xml"), node.dir / "shipped.xml");
    node.start_agent(R"(<include file="shipped.xml"/><property name="state.dir" value="state"/>)");
    EXPECT_THAT(node.shell(R"sh(curl -s --noproxy '*' -H "Authorization: Bearer $(cat token)" )sh"
                           "http://127.0.0.1:9982/v1/status")
                    .output,
                HasSubstr("PauseProcess"));
}

}  // namespace
}  // namespace failover
