#include <failover/load/plan/csv.hpp>

#include "plans.hpp"

namespace failover::load {
namespace {

TEST(LoadPlan, ReadsRatesSamplersAndFraming) {
    const Plan plan = plan_of(R"(<load connections="8" rate="200" duration="10s">
        <http name="home" url="http://n1:8080/"/>
        <tcp name="quote" address="n1:7000, [::1]:7001" frame="fixed" length="5202" timeout="1s">PING</tcp></load>)");
    EXPECT_TRUE(plan.paced);
    EXPECT_EQ(plan.duration, 10s);
    EXPECT_EQ(plan.stages.at(0).level, 200);
    ASSERT_THAT(names_of(plan.samplers), ElementsAre("home", "quote"));
    EXPECT_EQ(plan.samplers[0].timeout, 5s);
    EXPECT_EQ(plan.samplers[1].timeout, 1s);
    EXPECT_EQ(plan.samplers[1].framing.length, 5202);
    EXPECT_THAT(plan.samplers[1].destination.addresses,
                ElementsAre(Address{"n1", 7000, "n1"}, Address{"::1", 7001, "::1"}));
}

TEST(LoadPlan, KeepsADelimiterThatIsWhiteSpace) {
    EXPECT_EQ(sampler_of(R"(<tcp address="h:1" delimiter="&#13;&#10;"/>)").framing.delimiter, "\r\n");
    EXPECT_EQ(sampler_of(R"(<tcp address="h:1" delimiter="\r\n.\x00"/>)").framing.delimiter,
              std::string("\r\n.\0", 4));
}

TEST(LoadPlan, NamesWhatIsWrong) {
    const std::string http = R"(<http url="http://h/"/>)";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"<load/>", "needs an <http>"},
        {"<load>" + http + "</load><load/>", "a second <load>"},
        {R"(<load conections="1"/>)", "did you mean 'connections'"},
        {R"(<load connections="0"/>)", "must be at least 1"},
        {R"(<load rate="1" think="1s"/>)", "no meaning at a fixed rate"},
        {R"(<load ramp="2s" duration="1s"/>)", "longer than the duration"},
        {"<load>" + http + http + "</load>", "two samplers are called 'http'"},
        {R"(<load><http url="h:80"/></load>)", "must begin with http://"},
        {R"(<load><http url="http://h:99999/"/></load>)", "port from 1 to 65535"},
        {R"(<load><http url="http://me:secret@h/"/></load>)", "Authorization header"},
        {R"(<load><http url="http://h/${idd}"/><counter name="id"/></load>)", "did you mean 'id'"},
        {R"(<load><http url="http://${id}/"/><counter name="id"/></load>)", "not in its host"},
        {R"(<load><http url="http://h/" status="2xx"/></load>)", "codes and ranges"},
        {R"(<load><http url="http://h/" tls.verify="no"/></load>)", "needs an https://"},
        {R"(<load><http url="http://h/"><header name="A" value="b&#10;C: d"/></http></load>)",
         "one-line value"},
        {R"(<load><tcp address="h"/></load>)", "is not host:port"},
        {R"(<load><tcp address="h:1" frame="fixed"/></load>)", "needs a length"},
        {R"(<load><tcp address="h:1" length="3"/></load>)", "goes with frame=\"fixed\""},
        {R"(<load><tcp address="h:1" format="hex">0g</tcp></load>)", "two hexadecimal digits"},
        {R"(<load><redis address="h">SET "a</redis></load>)", "never closed"},
        {R"(<load><stage duration="1s" rate="1"/><stage duration="1s" connections="1"/></load>)",
         "every <stage>"},
        {R"(<load><csv file="absent.csv"/></load>)", "absent.csv"},
        {R"(<load><worker ssh="a" salt="b"/></load>)", "exactly one of"},
        {R"(<load><worker ssh="a"/><client/></load>)", "runs on the controller"},
    };
    for (const auto& item : cases) {
        const std::string error = input_error_of([&] { plan_of(item.first); });
        EXPECT_THAT(error, HasSubstr(item.second)) << item.first;
        EXPECT_THAT(error, HasSubstr("load.xml:1: ")) << item.first;
    }
}

TEST(LoadCsv, ReadsFilesAsSpreadsheetsSaveThem) {
    const std::vector<Strings> clean{{"user", "note"}, {"ann", "a \"b\", c;\nd"}, {"bo", ""}};
    EXPECT_EQ(parse_csv("user,note\nann,\"a \"\"b\"\", c;\nd\"\nbo,"), clean);
    EXPECT_EQ(parse_csv("\xEF\xBB\xBFuser ; note\r\n\r\n ann; \"a \"\"b\"\", c;\nd\" \r\nbo;\r\n;\r\n"),
              clean);
    EXPECT_EQ(parse_csv("sep=;\r\na;b\r\n1;2"), parse_csv("a,b\n1,2"));
    EXPECT_THAT(input_error_of([] { parse_csv("a,b\n1\n"); }), HasSubstr("row 2 has 1 field"));
    EXPECT_THAT(input_error_of([] { parse_csv("a\n\"1\n"); }), HasSubstr("never closed"));
    EXPECT_THAT(input_error_of([] { parse_csv({"a\0", 2}); }), HasSubstr("UTF-16"));
}

TEST(LoadCsv, KeepsTextFromBecomingAFormula) {
    EXPECT_EQ(csv_text("home"), "home");
    EXPECT_EQ(csv_text("=SUM(1,\"2\")"), "\"'=SUM(1,\"\"2\"\")\"");
    EXPECT_EQ(csv_text("a,b"), "\"a,b\"");
}

TEST(LoadProfile, SpacesRequestsThroughRampsAndPauses) {
    const Profile profile({{2s, 2s, 100}, {1s, 0s, 0}, {2s, 1s, 10}, {1s, 1s, 0}});
    EXPECT_EQ(profile.due_time(0), 0s);
    EXPECT_EQ(profile.due_time(25), 1s);
    EXPECT_EQ(profile.due_time(100), 3s);
    EXPECT_EQ(profile.due_time(110), 4500ms);
    EXPECT_EQ(profile.due_time(120), never);
    EXPECT_DOUBLE_EQ(profile.level_at(500ms), 25);
    for (int number = 0; number < 120; ++number) {
        EXPECT_NEAR(profile.requests_by(profile.due_time(number)), number, 0.001);
    }
}

}  // namespace
}  // namespace failover::load
