#include <failover/history/check.hpp>
#include <failover/history/writer.hpp>
#include <tests/support/testing.hpp>

#include "script.hpp"

namespace failover::history {
namespace {

std::string error_reading(const std::string& text, Model model = Model::linearizable_register) {
    return input_error_of([&] { read_text(text, model); });
}

TEST(Reader, TakesAFileAsPeopleSaveIt) {
    const SavedHistory saved = read_text(
        "\xEF\xBB\xBF  "
        "{\"process\":0,\"type\":\"invoke\",\"f\":\"write\",\"value\":1,\"id\":[99999999999999999999]} \r\n"
        "\r\n"
        "{\"process\":\"nemesis\",\"type\":\"info\",\"f\":\"start-partition\",\"value\":{\"n1\":[]}}\r\n"
        "{\"process\":0,\"type\":\"ok\",\"f\":\"write\",\"value\":1,\"node\":4,\"faults\":[3]}");
    ASSERT_EQ(saved.history.operations.size(), 1);
    EXPECT_TRUE(saved.history.operations[0].ok());
    EXPECT_EQ(saved.history.operations[0].completed, 4);
    EXPECT_THAT(saved.warnings, IsEmpty());
}

TEST(Reader, JudgesUpToALastLineThatIsCutOffAnywhere) {
    const std::string whole = in_turn("write 1");
    const std::string last =
        R"({"process":1,"type":"invoke","f":"cas","key":"é\u00e9","value":[null,-1.5e3],"x":true})";
    for (std::size_t length = 1; length < last.size(); ++length) {
        for (const std::string& tail : {std::string(), std::string("\n"), std::string(9, '\0')}) {
            const SavedHistory saved = read_text(std::string(whole).append(last, 0, length).append(tail));
            EXPECT_EQ(saved.history.operations.size(), 1);
            EXPECT_THAT(saved.warnings, ElementsAre(HasSubstr("line 3 is cut off"))) << length;
        }
    }
}

TEST(Reader, NamesAnyOtherMalformedLine) {
    const std::string good = in_turn("write 1");
    const std::string open = R"({"process":0,"type":"invoke","f":"write","key":"a","value":2})"
                             "\n";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"{\"process\":0,\"ty\n" + good, "line 3: the line is not JSON"},
        {"nonsense", "line 3: the line is not a JSON object"},
        {"{\"process\":0 \"type\"", "line 3: the line is not a JSON object"},
        {"[1]", "line 3: the line is not a JSON object"},
        {"{}", "line 3: \"process\" is missing"},
        {R"({"process":0,"f":"read"})", "line 3: \"type\" is missing"},
        {R"({"process":0,"type":"done","f":"read"})", "line 3: \"type\" is 'done'"},
        {R"({"process":0,"type":"invoke","f":"raed"})", "line 3: unknown \"f\" 'raed'"},
        {R"({"process":0,"type":"invoke","f":"add","value":1})", "'add' belongs to the model set"},
        {R"({"process":0,"type":"invoke","f":"cas","value":[1]})", "line 3: the \"value\" of a cas"},
        {R"({"process":0,"type":"invoke","f":"append","value":1})", "line 3: the \"value\" of an append"},
        {R"({"process":0,"type":"invoke","f":"read","time":"noon"})", "line 3: \"time\""},
        {R"({"process":0,"type":"invoke","f":"read","format":2})", "has format 2"},
        {R"({"process":0,"type":"invoke","f":"write","value":99999999999999999999})",
         "line 3: the line is not"},
        {R"({"process":0,"type":"ok","f":"read"})", "line 3: it completes an operation"},
        {open + open, "line 4: the process invokes again before its operation of line 3"},
        {open + R"({"process":0,"type":"ok","f":"read"})", "line 4: \"f\" differs"},
        {open + R"({"process":0,"type":"ok","f":"write","key":"b"})", "line 4: \"key\" differs"},
        {open + R"({"process":0,"type":"ok","f":"write","value":3})", "line 4: \"value\" differs"},
    };
    for (const auto& [text, message] : cases) {
        EXPECT_THAT(error_reading(good + text), HasSubstr(message)) << text;
    }
    EXPECT_THAT(error_reading(in_turn("read"), Model::set),
                HasSubstr("line 2: the \"value\" of a set's read"));
    EXPECT_THAT(error_reading(in_turn("next \"1\""), Model::monotonic),
                HasSubstr("line 2: the \"value\" of a next"));
    EXPECT_THAT(error_reading(std::string("\xFF\xFE{\0", 4)), HasSubstr("UTF-16"));
}

TEST(Reader, RefusesWhatIsNoHistory) {
    const auto error_at = [](const fs::path& path) {
        return input_error_of([&] { read_history(path, Model::set); });
    };
    const TempDir folder;
    EXPECT_THAT(error_at(folder / "absent"), HasSubstr("absent: cannot be read: No such file"));
    EXPECT_THAT(error_at(folder.path()), HasSubstr("cannot be read: Is a directory"));
    EXPECT_THAT(error_at("/dev/zero"), HasSubstr("line 1: a line must be shorter than 8 MiB"));
}

TEST(Reader, TakesLinesLongerThanItsBuffer) {
    const std::string value = '"' + std::string(600'000, 'x') + '"';
    EXPECT_FALSE(check(read_text(in_turn("write " + value + "; read " + value)).history).violation);
}

TEST(Reader, ACallThatNeverCompletesIsUnknown) {
    const std::string text = R"({"process":9,"type":"invoke","f":"write","value":1})"
                             "\n" +
                             in_turn("read; read 1");
    EXPECT_FALSE(check(read_text(text).history).violation);
}

TEST(Reader, WarnsIfTimeGoesBack) {
    const SavedHistory saved = read_text(R"({"process":0,"type":"invoke","f":"read","time":9})"
                                         "\n"
                                         R"({"process":0,"type":"ok","f":"read","time":8})");
    EXPECT_THAT(saved.warnings, ElementsAre(HasSubstr("goes back at line 2")));
}

Call numbered_write(Position number) {
    return {7,   Function::write, Completion::ok, "k\"\n", number, 2 * number + 1, 2 * number + 2, 1ms, 1ms,
            "n1"};
}

SavedHistory written_and_read(Position calls, std::int64_t limit) {
    const TempDir folder;
    Writer writer(folder / "h.jsonl", limit);
    for (Position number = 0; number < calls; ++number) {
        writer.add(invocation_line(numbered_write(number)));
        writer.add(completion_line(numbered_write(number)));
    }
    writer.close({{"pausing n1", {1s, 2s}}});
    EXPECT_THAT(read_file(folder / "h.jsonl").substr(0, 100), HasSubstr("\"format\":1"));
    SavedHistory saved = read_history(folder / "h.jsonl", Model::linearizable_register);
    EXPECT_EQ(writer.truncated(), saved.history.operations.size() < calls);
    return saved;
}

TEST(Writer, WritesWhatTheReaderReads) {
    const History history = written_and_read(1000, 1 << 20).history;
    ASSERT_EQ(history.operations.size(), 1000);
    EXPECT_EQ(completion_line(history.unpack(history.operations.back())),
              completion_line(numbered_write(999)));
    ASSERT_EQ(history.faults.size(), 1);
    EXPECT_EQ(history.faults[0].description, "pausing n1");
    EXPECT_EQ(history.faults[0].span.to, 2s);
}

TEST(Writer, SpellsACallAsItsJsonLinesAreSpelt) {
    std::vector<Call> calls(4, numbered_write(1));
    calls[1] = {
        .process = "p", .function = Function::next, .value = 18446744073709551615U, .error = "no \\ \xff"};
    calls[2] = {
        .process = -1, .function = Function::cas, .key = "é", .value = {nullptr, {1.5, "a"}}, .final = true};
    calls[3] = {.process = 2, .completion = Completion::ok, .key = "k", .value = Json::array()};
    const TempDir folder;
    Writer quick(folder / "quick", 1 << 20);
    Writer plain(folder / "plain", 1 << 20);
    for (const Call& call : calls) {
        quick.add_invocation(call);
        quick.add_completion(call);
        plain.add(invocation_line(call));
        plain.add(completion_line(call));
    }
    quick.close({});
    plain.close({});
    EXPECT_EQ(read_file(folder / "quick"), read_file(folder / "plain"));
}

TEST(Writer, StopsAtItsLimitOnAWholeLine) {
    const SavedHistory saved = written_and_read(1000, 10'000);
    EXPECT_GT(saved.history.operations.size(), 10);
    EXPECT_LT(saved.history.operations.size(), 100);
    EXPECT_THAT(saved.warnings, IsEmpty());
}

}  // namespace
}  // namespace failover::history
