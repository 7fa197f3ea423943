// What was checked and saved is what runs, though the files are edited meanwhile.
#include <failover/base/pinned_inputs.hpp>

#include "inputs.hpp"

namespace failover {
namespace {

class EditedFiles : public Inputs {
protected:
    // Its one fault runs step.sh, and then edit.sh.
    fs::path write_campaign(const std::string& edit) {
        fs::permissions(dir.path(), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
        write_file(dir / "serve.sh", "echo old server; exec sleep 600\n");
        save("step.sh", "#!/bin/sh\necho old script\n");
        save("edit.sh", "#!/bin/sh\n" + edit + '\n');
        save("cluster.xml", R"(<configuration><cluster lab="true"><service name="a" nodes="n1">
            <start>echo old include ${var.word}; exec sh ${conf.dir}/serve.sh</start>
            </service></cluster></configuration>)");
        save("tasks.xml", R"(<configuration>
            <action type="Script" inject="./step.sh; ./edit.sh" heal="sh step.sh" duration="10ms"/>
            </configuration>)");
        return dir.configure(R"(<include file="cluster.xml"/><property name="var.word" value="old file"/>
            <property name="action.provider" value="FileActionProvider"/><property name="rounds" value="1"/>
            <property name="action.file.name" value="tasks.xml"/>)");
    }
};

TEST_F(EditedFiles, EveryRepeatOfAReplayRunsTheSavedText) {
    const FinishedRun first = dir.run({"run", write_campaign("true")});
    ASSERT_EQ(first.journal("planned").size(), 1) << first;
    const fs::path file = write_campaign(
        "sed -i s/old/new/ Failover.xml step.sh serve.sh; rm -f cluster.xml; echo broken | tee tasks.xml >" +
        shell_quote((first.dir / "tasks.jsonl").string()));
    const FinishedRun replay = dir.run({"replay", first.dir, "--config", file, "--times", "3", "--task",
                                        to_text(first.journal("planned")[0]["timestamp"])});
    ASSERT_THAT(read_file(file), HasSubstr("new file")) << replay;
    EXPECT_EQ(read_file(replay.dir / "logs/n1/a.log"), repeated("old include old file\nold server\n", 3));
    EXPECT_EQ(read_file(replay.dir / "logs/script.action.log"), repeated("old script\n", 6)) << replay;
    EXPECT_THAT(read_file(replay.dir / "Failover.xml"), HasSubstr("old file"));
}

TEST_F(EditedFiles, AFileIsReadOnceAndSavedAsItWasRead) {
    {
        const InputPinning pinning;
        EXPECT_EQ(read_input(save("data.csv", "old")), "old");
        EXPECT_EQ(read_input(save("data.csv", "new")), "old");
        save_input(dir / "data.csv", dir / "copy.csv");
        EXPECT_EQ(read_file(dir / "copy.csv"), "old");
    }
    EXPECT_EQ(read_input(dir / "data.csv"), "new");
}

TEST_F(EditedFiles, AFileThatACommandChangesOnPurposeIsNotSwappedForItsCopy) {
    const InputPinning pinning;
    save_input(save("server", "old"), dir / "copy");
    const std::string command = "cp good server && ./server";
    EXPECT_EQ(with_saved_programs(command, dir.path()), command);
    fs::remove(dir / "server");
    EXPECT_EQ(with_saved_programs(command, dir.path()),
              "cp good server && " + shell_quote((dir / "copy").string()));
}

}  // namespace
}  // namespace failover
