// Histories in EDN and in JSON arrays.
#include <fmt/core.h>

#include <failover/history/check.hpp>
#include <failover/history/edn.hpp>
#include <tests/support/testing.hpp>

#include "script.hpp"

namespace failover::history {
namespace {

std::string edn_as_json(const std::string& value) {
    constexpr std::array<std::string_view, 1> fields{"value"};
    std::string json;
    const std::string text = "{:error 99999999999999999999999N :value " + value + "}";
    EXPECT_EQ(translate_edn_map(text + " rest", fields, json), text.size());
    return json.substr(9, json.size() - 10);
}

TEST(Edn, EachKindOfValueBecomesJson) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"[nil true false]", "[null,true,false]"},
        {"(0 -1 +2 3N 4.5M 1.0E-3)", "[0,-1,2,3,4.5,1.0E-3]"},
        {"[1/3 0x1f ##NaN - N]", R"(["1/3","0x1f","##NaN","-","N"])"},
        {"[:a :a.b/c? java.lang.Thread <init> #'a/b]",
         R"(["a","a.b/c?","java.lang.Thread","<init>","#'a/b"])"},
        {R"([\a \newline \] \"])", R"(["a","newline","]","\""])"},
        {"\"a\\\"; [é\n\\u00e9\"", R"("a\"; [é\u000a\u00e9")"},
        {R"(#"\d+")", R"("\\d+")"},
        {"[#{10 9 :a} #{}]", R"([[9,10,"a"],[]])"},
        {R"({0 1, :a {}, [1 "x"] 2, nil 3})", R"({"0":1,"a":{},"[1,\"x\"]":2,"null":3})"},
        {R"([#inst "2020" #a.B{:c 1} #object[a.B 0x1 "b"] #:a{:b 1}])",
         R"(["2020",{"c":1},["a.B","0x1","b"],{"b":1}])"},
        {"[1 #_ 2 #_#_ [3] 4 ; ]\n 5 #_6]", "[1,5]"},
    };
    for (const auto& [edn, json] : cases) {
        EXPECT_EQ(edn_as_json(edn), json);
    }
}

const Strings edn_entries{
    "{:process 0, :type :invoke, :f :write, :value 1}", "{:process 0, :type :ok, :f :write, :value 1}",
    "{:process :nemesis, :type :info, :f :start, :value [:isolated {\"n1\" #{\"n2\"}}]}",
    "{:process 1, :type :invoke, :f :read, :value nil}", "{:process 1, :type :ok, :f :read, :value 2}"};

std::string lines_read(const std::string& text) {
    const SavedHistory saved = read_text(text);
    std::string lines = join(saved.warnings);
    for (const Operation& operation : saved.history.operations) {
        Call call = saved.history.unpack(operation);
        lines += to_text(invocation_line(call)) + to_text(completion_line(call));
    }
    return lines;
}

TEST(FileForms, EachGivesTheSameOperations) {
    const Strings json{R"({"process":0,"type":"invoke","f":"write","value":1,"x":"}\"{"})",
                       R"({"process":0,"type":"ok","f":"write","value":1})",
                       R"({"process":1,"type":"invoke","f":"read"})",
                       R"({"process":1,"type":"ok","f":"read","value":2})"};
    const std::string array = '[' + join(json, ",") + ']';
    const std::string expected = lines_read(join(json, "\n"));
    ASSERT_THAT(expected, HasSubstr("\"value\":2"));
    for (const std::string& text :
         {array, "\xEF\xBB\xBF\r\n" + to_text(Json::parse(array), 2) + "\r\n", join(edn_entries, "\n"),
          join(edn_entries, "\r"), "\xEF\xBB\xBF[" + join(edn_entries, ",\r\n") + "]\r\n",
          "; a [comment\n(" + join(edn_entries, " ; )\n ") + ") ; end",
          "#jepsen.history.Op" + join(edn_entries, "\n#_ {:no 1}\n#jepsen.history.Op")}) {
        EXPECT_EQ(lines_read(text), expected) << text;
    }
}

TEST(FileForms, AnEntryKeepsItsLineUnlessItSharesIt) {
    EXPECT_EQ(read_text("; note\n\n[" + join(edn_entries, "\n") + ']').history.operations.at(1).completed, 7);
    EXPECT_EQ(read_text('[' + join(edn_entries, " ") + ']').history.operations.at(1).completed, 5);
}

TEST(FileForms, AFileThatIsCutOffAnywhereIsJudgedUpToThere) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {edn_entries[0] + "\n",
         "#a.Op{:process 1, :type :invoke, :f :cas,\n :value [\"a\\\"\" #{\\b}] ; c\n}"},
        {'[' + edn_entries[0] + "\n", " {:process :nemesis}]"},
        {R"([{"process":0,"type":"invoke","f":"read"},)"
         "\n",
         R"({"process":"nemesis","x":["\"",{}]}])"}};
    for (const auto& [whole, last] : cases) {
        for (std::size_t length = 1; length < last.size(); ++length) {
            const SavedHistory saved =
                read_text(std::string(whole).append(last, 0, length).append(length % 2 * 9, '\0'));
            EXPECT_EQ(saved.history.operations.size(), 1);
            EXPECT_THAT(saved.warnings, ElementsAre(HasSubstr("line 2 is cut off")))
                << last.substr(0, length);
        }
    }
}

TEST(FileForms, EntriesAndCommentsMayCrossTheReadersBuffer) {
    const std::string value = '"' + std::string(300'000, 'x') + '"';
    std::string text = "[;" + std::string(300'000, '{') + "\n";
    for (const char* const rest :
         {":invoke :f :write", ":ok :f :write", ":invoke :f :read", ":ok :f :read"}) {
        text += fmt::format("{{:process 0 :type {} :value {}}}\n", rest, value);
    }
    const SavedHistory saved = read_text(text + ']');
    EXPECT_EQ(saved.history.operations.at(1).completed, 5);
    EXPECT_FALSE(check(saved.history).violation);
    EXPECT_THAT(saved.warnings, IsEmpty());
}

TEST(FileForms, AMalformedEntryIsNamedAndHidesNothing) {
    const std::string first = edn_entries[0] + "\n";
    const std::string next = "\n" + edn_entries[1] + "\n";
    std::string nested_keys = "\"\"";
    for (int depth = 0; depth < 40; ++depth) {
        nested_keys = fmt::format("{{[{}] 1}}", nested_keys);
    }
    const std::vector<std::pair<std::string, std::string>> cases{
        {first + "{:process 1, :value [[1 2]" + next, "line 2: the entry is not closed, and is not the last"},
        {first + "{:process 1, :value \"a}" + next, "line 2: the entry is not closed"},
        {first + "{:process 1" + next, "line 2: a key of the entry is not a keyword"},
        {first + "{:process 1, :value [1}" + next, "line 2: the entry has a '}' where"},
        {first + "{:process}", "line 2: the entry has a '}' where"},
        {first + "INFO jepsen.util - 0 :ok", "line 2: the entry is not a map"},
        {'[' + first + "]\n" + first, "line 3: there is more after the history's closing ']'"},
        {'[' + edn_entries[0] + edn_entries[0] + ']', "line 1, entry 2: the process invokes again"},
        {"{:process 0 :value \"\xE9\"}", "line 1: the entry cannot be read: The input is not valid UTF-8"},
        {"{:process 0 :value 99999999999999999999N}", "line 1: the entry cannot be read"},
        {"{:a " + std::string(200, '['), "nests more than 128 deep"},
        {"{:a " + nested_keys + '}', "more than 32 MiB"},
        {"{:a \"" + std::string(9 << 20, 'x'), "line 1: an entry or a comment must be closed within 8 MiB"},
        {"[{\"process\":\"nemesis\"},\n7]", "line 2: an element of the array is not a JSON object"},
        {"[{\"process\":\"nemesis\"},\n{\"process\":1 ]", "line 2: the entry is not closed"},
        {"[{\"process\" 1}]", "line 1: the entry cannot be read"},
    };
    for (const auto& one : cases) {
        EXPECT_THAT(input_error_of([&] { read_text(one.first); }), HasSubstr(one.second))
            << one.first.substr(0, 200);
    }
}

TEST(FileForms, JepsensPairsNeedTheirFlag) {
    const TempDir folder;
    const auto read_pairs = [&](const std::string& last) {
        write_file(
            folder / "h",
            "{:process 0 :type :invoke :f :cas :value [:a [nil 1]]} {:process 0 :type :ok :f :cas :value [:a "
            "[nil 1]]}\n"
            "{:process 0 :type :invoke :f :write :value [:b 2]} {:process 0 :type :info :f :write :value "
            ":timeout}\n"
            "{:process 1 :type :invoke :f :read :value [:a nil]} {:process 1 :type :ok :f :read :value " +
                last + '}');
        return read_history(folder / "h", Model::linearizable_register, {.independent = true}).history;
    };
    EXPECT_FALSE(check(read_pairs("[:a 1]")).violation);
    EXPECT_TRUE(check(read_pairs("[:a 2]")).violation);
    EXPECT_THAT(input_error_of([&] { read_pairs("[:b 2]"); }), HasSubstr("\"key\" differs"));
    EXPECT_THAT(input_error_of([&] { read_pairs("1"); }), HasSubstr("is not a pair [key, value]"));
    EXPECT_THAT(input_error_of([&] { read_history(folder / "h", Model::linearizable_register); }),
                HasSubstr("add --independent"));
    EXPECT_THAT(read_text(in_turn("read [1,null]")).warnings, ElementsAre(HasSubstr("add --independent")));
}

}  // namespace
}  // namespace failover::history
