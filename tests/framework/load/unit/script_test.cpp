#include <set>

#include <failover/load/engine/script.hpp>

#include "plans.hpp"

namespace failover::load {
namespace {

Strings requests_of(const Plan& plan, int count, Share share = {}) {
    Script script(plan, share);
    Place place = script.first_place();
    Strings requests;
    for (std::string scratch; std::ssize(requests) < count;) {
        requests.emplace_back(script.request(script.advance(place), place, scratch));
    }
    return requests;
}

TEST(LoadScript, AValueStaysTextWhereverItIsPut) {
    const Plan plan = plan_of(R"(<load order="sequence"><csv file="v.csv"/>
        <http method="post" url="http://h/a b/${v}?raw=${v.raw}"><header name="X" value="${v}"/>{"v":"${v}","b":"${v.base64}"}</http>
        <redis address="h">SET ${v} 'two words\n'</redis></load>)",
                              {{"v.csv", "v\n\"/ \"\"\r\n&\"\n"}});
    EXPECT_THAT(
        requests_of(plan, 2),
        ElementsAre(
            "POST /a%20b/%2F%20%22%0D%0A%26?raw=/%20\"%0D%0A& HTTP/1.1\r\nHost: h\r\nX: / \"%0D%0A&\r\n"
            "Content-Type: application/json\r\nContent-Length: 44\r\n\r\n"
            R"({"v":"/ \u0022\u000D\u000A&","b":"LyAiDQom"})",
            "*3\r\n$3\r\nSET\r\n$6\r\n/ \"\r\n&\r\n$10\r\ntwo words\n\r\n"));
}

TEST(LoadScript, SendsHexadecimalPayloadsAsBytes) {
    EXPECT_THAT(requests_of(plan_of(R"(<load><tcp address="h:1" format="hex">00 fF
        41</tcp></load>)"),
                            1),
                ElementsAre(std::string("\0\xff"
                                        "A",
                                        3)));
}

TEST(LoadScript, SharesNeverUseTheSameCounterValue) {
    const Plan plan =
        plan_of(R"(<load><counter name="n" min="10" max="15"/><tcp address="h:1">${n}</tcp></load>)");
    EXPECT_THAT(requests_of(plan, 4, {0, 2}), ElementsAre("10", "12", "14", "10"));
    EXPECT_THAT(requests_of(plan, 3, {1, 2}), ElementsAre("11", "13", "15"));
}

TEST(LoadScript, FollowsWeightsAndRepeatsItselfForOneSeed) {
    const std::string samplers = R"(<random name="r" min="-1" max="1"/>
        <tcp name="a" address="h:1" weight="3">a</tcp><tcp name="b" address="h:1">${r}</tcp></load>)";
    const Strings requests = requests_of(plan_of("<load>" + samplers), 4000);
    EXPECT_NEAR(static_cast<double>(std::ranges::count(requests, "a")), 3000, 100);
    EXPECT_THAT(std::set(requests.begin(), requests.end()), ElementsAre("-1", "0", "1", "a"));
    EXPECT_EQ(requests, requests_of(plan_of("<load>" + samplers), 4000));
    EXPECT_NE(requests, requests_of(plan_of("<load seed='2'>" + samplers), 4000));
}

TEST(LoadScript, JudgesStatusAndBodyAndExtractsValues) {
    const Plan plan = plan_of(R"(<load><http url="http://h/" status="200, 404" contains="ok">
        <extract name="id" json="/items/0"/><extract name="session" header="Set-Cookie" after="s=" before=";"/>
        </http></load>)");
    Script script(plan, {});
    Place place = script.first_place();
    const auto failure_of = [&](int status, const std::string& body) {
        const auto failure = script.judge(
            0, {.status = status, .headers = "x:y\nset-cookie:s=k1; Secure\n", .body = body}, place);
        return failure ? std::optional(failure->kind()) : std::nullopt;
    };
    EXPECT_EQ(failure_of(404, R"({"ok":1,"items":[7]})"), std::nullopt);
    EXPECT_THAT(place.values, ElementsAre("7", "k1"));
    EXPECT_EQ(failure_of(201, R"({"ok":1,"items":[7]})"), Failure::status);
    EXPECT_EQ(failure_of(200, R"({"items":[7]})"), Failure::assertion);
    EXPECT_EQ(failure_of(200, R"({"ok":1,"items":[]})"), Failure::assertion);
    EXPECT_EQ(failure_of(200, "ok, but not JSON"), Failure::assertion);
}

}  // namespace
}  // namespace failover::load
