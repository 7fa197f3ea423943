// A file as people save it gives what a clean one gives, or a message that names the cause.
#include <failover/base/xml.hpp>

#include "inputs.hpp"

namespace failover {
namespace {

const std::string utf8_mark = "\xEF\xBB\xBF";

// For the letters of Latin-1, on which it agrees with Windows-1252.
std::string in_one_byte(const std::string& text) {
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        bytes += text[at] == '\xC3' ? static_cast<char>(text[++at] + 0x40) : text[at];
    }
    return bytes;
}

std::string in_utf16(const std::string& text) {
    std::string bytes = "\xFF\xFE";
    for (const char letter : in_one_byte(text)) {
        bytes += {letter, '\0'};
    }
    return bytes;
}

std::string with_line_ends(const std::string& text, const std::string& end) {
    std::string bytes;
    for (const char letter : text) {
        bytes += letter == '\n' ? end : std::string(1, letter);
    }
    return bytes;
}

// The forms that every XML file may have.
Strings xml_forms(const std::string& text) {
    return {utf8_mark + text, with_line_ends(text, "\r\n"), in_utf16(with_line_ends(text, "\r\n")),
            R"(<?xml version="1.0" encoding="ISO-8859-1"?>)" + in_one_byte(text),
            "\n" + in_one_byte("<!-- déjà vu -->") + text};
}

class SavedForms : public Inputs {
protected:
    static Json plan_of(const FinishedRun& run) {
        EXPECT_EQ(run.status, 0) << run;
        const Json planned = run.journal("planned").at(0);
        return {planned.at("name"), planned.at("actions")};
    }

    Json plan_of_file(const std::string& bytes) {
        return plan_of(dir.run({"run", save("Failover.xml", bytes), "--dry-run", "-D", "seed=1"}));
    }

    const std::string task =
        "<task name='café'>\n<action type='PauseProcess' target='n1' duration='2s'/>\n</task>";
};

TEST_F(SavedForms, AConfigurationAndItsIncludesGiveOnePlan) {
    const Json clean = plan_of_file(configuration(task));
    EXPECT_EQ(clean[0], "café");
    for (const std::string& bytes : xml_forms(configuration(task))) {
        EXPECT_EQ(plan_of_file(bytes), clean);
    }
    for (const std::string& bytes : xml_forms("<configuration>\n" + task + "</configuration>")) {
        save("mes tâches.xml", bytes);
        EXPECT_EQ(plan_of_file(configuration("<include file=' mes tâches.xml '/>")), clean);
    }
    EXPECT_EQ(plan_of_file(configuration(
                  "<property name=' task.period.last ' value=' False '/><task name=' café '><!-- x -->"
                  "<action type=' PauseProcess' target='n1 ' duration=' 2 S'/></task>")),
              clean);
}

TEST_F(SavedForms, SpaceBetweenCdataSectionsOrCommentsIsKept) {
    EXPECT_EQ(read_xml(save("a.xml", "<a>\n<![CDATA[b <c]]>\n<![CDATA[d]]><!-- --> <!-- -->e<f/> </a>")).text,
              "b <c\nd e");
}

TEST_F(SavedForms, AConfigurationThatWouldBeMisreadNamesTheCause) {
    EXPECT_TRUE(refused(validate(in_one_byte(task)),
                        "Failover.xml:1: this text is in an encoding such as Windows-1252"));
    EXPECT_TRUE(refused(validate(in_one_byte("<property><name>var.a</name>\n<value>é</value></property>")),
                        ":2: this text is in"));
    EXPECT_TRUE(refused(validate("<property name='seed' value='1\u00a0'/>"), "'1<no-break space>' is not"));
    EXPECT_TRUE(refused(validate("\u00a0"), "stray text '<no-break space>'"));
    EXPECT_TRUE(refused(validate("<property name=“seed”/>"), "straight quotes"));
    EXPECT_TRUE(refused(validate("<start>cat < x</start>"), "write '<' as '&lt;'"));
    EXPECT_TRUE(refused(validate("<include file='" + repeated("x", 300) + "'/>"), "File name too long"));
    const std::string entity = "<!DOCTYPE configuration [<!ENTITY a 'b'>]>";
    EXPECT_TRUE(refused(run_failover({"validate", save("a.xml", entity + configuration(pause))}),
                        "entities are not read"));
}

TEST_F(SavedForms, TheAgentTakesTheSameForms) {
    const std::string file = "<configuration>\n<property name='state.dir' value='état 1'/>\n</configuration>";
    for (const std::string& bytes : xml_forms(file)) {
        const ProgramRun run = run_program(
            {.argv = {built_program("machine-failover"), "heal", "--config", save("agent.xml", bytes)}});
        EXPECT_EQ(run.status, 0) << run;
        EXPECT_GT(fs::remove_all(dir / "état 1"), 0);
    }
}

TEST_F(SavedForms, ASecretIsItsOneLine) {
    EXPECT_EQ(read_secret(save("token", utf8_mark + " sésame ouvre \r\n\r\n")), "sésame ouvre");
    for (const std::string& bytes : {in_utf16("sesame"), std::string("one\ntwo")}) {
        EXPECT_THAT(input_error_of([&] { read_secret(save("token", bytes)); }),
                    HasSubstr("one line of UTF-8"));
    }
    EXPECT_THAT(input_error_of([&] { read_secret(save("token", utf8_mark + "\r\n")); }),
                HasSubstr("is empty"));
}

TEST_F(SavedForms, AScriptThatTheShellWouldMisreadIsRefused) {
    const auto with_script = [&](const std::string& bytes) {
        save("fault.sh", bytes);
        return validate("<action type='Script' inject='./fault.sh' heal='true'/>");
    };
    const std::string script = "#!/bin/sh\necho é\n";
    EXPECT_EQ(with_script(script).status, 0);
    EXPECT_TRUE(refused(with_script(with_line_ends(script, "\r\n")), "fault.sh has CRLF line ends"));
    EXPECT_TRUE(refused(with_script(utf8_mark + script), "fault.sh begins with a byte-order mark"));
    EXPECT_TRUE(refused(with_script(in_utf16(script)), "save it as UTF-8"));
}

TEST_F(SavedForms, ARunStillReplaysWithoutItsEmptyFolders) {
    const std::string script = "<action type='Script' inject='true' heal='true'/>";
    const FinishedRun run = dir.run({"run", dir.configure(single_redis_lab() + script), "--dry-run"});
    ASSERT_EQ(run_program({.argv = {"find", run.dir, "-type", "d", "-empty", "-delete"}}).status, 0);
    const FinishedRun again = dir.run(
        {"replay", run.dir, "--dry-run", "--task", to_text(run.journal("planned").at(0).at("timestamp"))});
    EXPECT_EQ(again.status, 0) << again;
}

TEST_F(SavedForms, AnEditedJournalReplaysOrNamesTheCause) {
    Json planned =
        dir.run({"run", dir.configure(single_redis_lab() + task), "--dry-run"}).journal("planned").at(0);
    planned["timestamp"] = 7;
    const std::string journal = to_text(planned) + '\n';
    const Json clean = plan_of(replay(journal));
    EXPECT_EQ(plan_of(replay(utf8_mark + with_line_ends(journal + "\n \n", "\r\n"))), clean);
    EXPECT_EQ(plan_of(replay(journal + R"({"event":"inj)")), clean);
    EXPECT_TRUE(refused(replay(in_utf16(journal)), "tasks.jsonl:1: this line is in UTF-16"));
    EXPECT_TRUE(refused(replay(in_one_byte(journal)), "ill-formed UTF-8"));
}

TEST_F(SavedForms, AHistoryInAnotherFormNamesIt) {
    const std::string call = R"({"process":0,"type":"invoke","f":"read","key":"clé"})";
    EXPECT_TRUE(refused(check(in_one_byte(call)), "not valid UTF-8"));
    EXPECT_TRUE(refused(check(in_utf16(call)), "UTF-16"));
    EXPECT_TRUE(refused(check(in_utf16(call).substr(2)), "UTF-16"));
    EXPECT_TRUE(refused(check(call + '\r' + call), "CR alone"));
    EXPECT_TRUE(refused(check(in_utf16('[' + call + ']').substr(2)), "UTF-16"));
    EXPECT_TRUE(refused(check(call + "\n{:process 0, :type :ok}"), "began as JSON Lines"));
}

TEST_F(SavedForms, CsvDataIsUtf8) {
    EXPECT_EQ(with_csv(utf8_mark + "\"family, given\";user\r\nx;zoé\r\n").status, 0);
    EXPECT_TRUE(refused(with_csv(in_one_byte("user\nzoé\n")),
                        "users.csv: it is in an encoding such as Windows-1252"));
    EXPECT_TRUE(refused(with_csv(in_utf16("user\nzoé\n")), "UTF-16"));
}

}  // namespace
}  // namespace failover
