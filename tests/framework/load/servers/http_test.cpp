#include <fmt/core.h>

#include <tests/framework/load/support/load_process.hpp>
#include <tests/framework/load/support/servers.hpp>

namespace failover::load {
namespace {

TEST(LoadHttp, CountsEqualTheServersLogAtFullSpeed) {
    const Nginx nginx("keepalive_requests 50;");
    const LoadOutcome outcome = LoadProcess("", {"--url", nginx.url(), "--connections", "64", "--threads",
                                                 "2", "--duration", "500ms"})
                                    .finish();
    ASSERT_EQ(outcome.status, 0) << outcome;
    nginx.await_requests(outcome.load["requests"]);
    EXPECT_EQ(outcome.load["requests"], nginx.log().size());
    EXPECT_EQ(outcome.load["errors"], 0);
}

TEST(LoadHttp, CarriesAValueFromAChunkedReplyIntoTheNextRequest) {
    // The filter hides the length, so that nginx sends chunks.
    const Nginx nginx(
        R"(location /new { sub_filter_types *; sub_filter NUMBER $arg_n; return 200 '{"id":"item NUMBER"}'; })");
    const LoadOutcome outcome =
        LoadProcess(fmt::format(R"(<load connections="1" rate="40" duration="100ms" order="sequence">
        <counter name="n" min="7"/>
        <http name="make" method="POST" url="{0}new?n=${{n}}">some body<extract name="id" json="/id"/></http>
        <http name="use" url="{0}${{id}}" contains="ok"/></load>)",
                                nginx.url()))
            .finish();
    ASSERT_EQ(outcome.load["errors"], 0) << outcome;
    nginx.await_requests(4);
    EXPECT_THAT(nginx.log(), ElementsAre("POST /new?n=7", "GET /item%207", "POST /new?n=8", "GET /item%208"));
}

TEST(LoadHttp, ReportsEachSamplerOfAMixAndLogsItsNameAsText) {
    const Nginx nginx("location /gone { return 404; }");
    LoadProcess load(
        fmt::format(R"(<property name="load.jtl" value="true"/><load rate="1000" duration="400ms">
        <http name="=1+1" url="{0}" weight="6"/><http name="gone" url="{0}gone"/><http name="odd" url="{0}" contains="no"/></load>)",
                    nginx.url()));
    const LoadOutcome outcome = load.finish();
    const Json& samplers = outcome.load["samplers"];
    EXPECT_NEAR(samplers["=1+1"]["requests"], 300, 30) << outcome;
    EXPECT_EQ(samplers["=1+1"]["errors"], 0);
    EXPECT_EQ(samplers["gone"]["errors_by_kind"], Json({{"status", samplers["gone"]["requests"]}}));
    EXPECT_EQ(samplers["odd"]["errors_by_kind"], Json({{"assertion", samplers["odd"]["requests"]}}));

    EXPECT_EQ(read_csv_rows(load.run_dir() / "load.csv").at(0).at("sampler"), "'=1+1");
    std::map<std::string, int> lines;
    for (const auto& row : read_csv_rows(load.run_dir() / "load.jtl")) {
        ++lines[row.at("label") + " " + row.at("responseCode") + " " + row.at("success")];
    }
    EXPECT_EQ(Json(lines), Json({{"'=1+1 200 true", samplers["=1+1"]["requests"]},
                                 {"gone 404 false", samplers["gone"]["requests"]},
                                 {"odd 200 false", samplers["odd"]["requests"]}}));
}

TEST(LoadHttp, TheSampleLogCountsWhatItHadNoRoomFor) {
    const Nginx nginx;
    LoadProcess load("", {"--url", nginx.url(), "--rate", "1000", "--duration", "300ms", "-D",
                          "load.jtl=true", "-D", "load.log.limit=10k"});
    const LoadOutcome outcome = load.finish();
    EXPECT_LE(fs::file_size(load.run_dir() / "load.jtl"), 10240);
    EXPECT_GT(outcome.load["jtl_dropped"], 0) << outcome;
    EXPECT_EQ(outcome.load["jtl_dropped"], 300 - read_csv_rows(load.run_dir() / "load.jtl").size());
}

TEST(LoadHttp, StagesSetTheNumberOfRequests) {
    const Nginx nginx;
    const LoadOutcome outcome = LoadProcess(fmt::format(R"(<load threads="2"><http url="{}"/>
        <stage duration="500ms" ramp="500ms" rate="400"/><stage duration="1s" rate="0"/><stage duration="250ms" rate="200"/></load>)",
                                                        nginx.url()))
                                    .finish();
    EXPECT_EQ(outcome.load["requests"], 150) << outcome;
    EXPECT_LT(outcome.load["longest_outage_ms"], 900);
}

TEST(LoadHttp, ChecksTheServersCertificate) {
    const Nginx nginx("", true);
    const auto errors_with = [&](const std::string& host, const std::string& attributes) {
        const LoadOutcome outcome =
            LoadProcess(fmt::format(R"(<load connections="2" rate="100" duration="200ms">
            <http url="https://{}:{}/" address="127.0.0.1" contains="ok" {}/></load>)",
                                    host, nginx.port(), attributes))
                .finish();
        return outcome.load.at("errors_by_kind");
    };
    const std::string trusting = fmt::format(R"(tls.ca="{}")", nginx.certificate().string());
    const Json all_refused{{"tls", 20}};
    EXPECT_THAT(errors_with("localhost", trusting), IsEmpty());
    EXPECT_THAT(errors_with("localhost", trusting + R"( reuse="false")"), IsEmpty());
    EXPECT_THAT(errors_with("localhost", R"(tls.verify="false")"), IsEmpty());
    EXPECT_EQ(errors_with("localhost", ""), all_refused);
    EXPECT_EQ(errors_with("other.test", trusting), all_refused);
    EXPECT_EQ(errors_with("127.0.0.1", trusting), all_refused);
}

TEST(LoadCommand, BadInputGetsStatus3AndItsCause) {
    const std::string url = fmt::format("http://127.0.0.1:{}/", unused_port());
    const std::vector<std::pair<Strings, std::string>> cases{
        {{}, "or --url"},
        {{"absent.xml"}, "absent.xml"},
        {{"--url", "ftp://127.0.0.1/"}, "must begin with http"},
        {{"--url", url, "--connections", "-1"}, "connections: must be at least 1"},
        {{"--url", url, "--duration", "soon"}, "not a duration"},
        {{"--url", url, "-D", "load.threshold.p98=1s"}, "did you mean 'load.threshold.p99'"}};
    for (const auto& [arguments, cause] : cases) {
        const LoadOutcome outcome = LoadProcess("", arguments).finish();
        EXPECT_EQ(outcome.status, 3) << outcome;
        EXPECT_THAT(outcome.output, HasSubstr(cause));
    }
}

}  // namespace
}  // namespace failover::load
