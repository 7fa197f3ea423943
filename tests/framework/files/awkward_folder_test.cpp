// A whole campaign in folders whose names a shell would split, by the commands that it prints.
#include "inputs.hpp"

namespace failover {
namespace {

// The rest of the summary's line that begins with `label`.
std::string summary_line(const ProgramRun& run, const std::string& label) {
    for (const std::string& line : split(run.out, '\n')) {
        if (line.starts_with(label + "  ")) {
            return std::string(trim(line.substr(label.size())));
        }
    }
    ADD_FAILURE() << "no " << label << " in " << run;
    return "false";
}

class AwkwardFolder : public Inputs {
protected:
    AwkwardFolder() {
        // The lab's services are not root.
        fs::permissions(dir.path(), static_cast<fs::perms>(0755));
        fs::create_directories(folder / "data");
        setenv("XDG_STATE_HOME", (folder / "state").c_str(), 1);
        write_file(folder / "start.sh", "exec redis-server --protected-mode no --save ''\n");
        write_file(folder / "mes données.txt", "here\n");
        write_file(folder / "mon outil.sh", "#!/bin/sh\necho ça va\n", 0755);
        write_file(folder / "Failover.xml", R"(<configuration>
            <property name="system" value="redis"/>
            <property name="rounds" value="1"/>
            <property name="http.port" value="-1"/>
            <property name="action.provider" value="FileActionProvider"/>
            <property name="output.dir" value="résultats d'&quot;hier&quot;"/>
            <cluster lab="true">
              <service name="redis" nodes="n1" port="6379">
                <init>test -d ${conf.dir}/data</init>
                <init>grep here "${conf.dir}/mes données.txt"</init>
                <start>sh ${conf.dir}/start.sh</start>
                <rejoin>test -f '${conf.dir}/start.sh'</rejoin>
              </service>
            </cluster>
            <task name="l'arrêt">
              <action id="a" type="Script" inject="'${conf.dir}/mon outil.sh'" heal="true" duration="100ms"/>
              <action type="KillProcess" after="a.end" duration="100ms"/>
            </task></configuration>)");
    }

    void expect_lost_writes_when_pasted(const ProgramRun& printed) const {
        Command command = shell_command(summary_line(printed, "replay"));
        command.directory = folder;
        const ProgramRun run = run_program(command);
        EXPECT_EQ(run.status, 1) << run;
        EXPECT_THAT(run.out, HasSubstr("writes lost"));
    }

    const fs::path folder = dir / R"(l'été "à" Zürich & $HOME, 100%)";
};

TEST_F(AwkwardFolder, RunsReportsReplaysAndShrinks) {
    const ProgramRun run = run_failover({"run", folder / "Failover.xml"});
    ASSERT_EQ(run.status, 1) << run;
    const fs::path run_dir = summary_line(run, "run");
    EXPECT_EQ(run_dir.parent_path(), fs::canonical(folder) / "résultats d'\"hier\"");

    // From here on, only the run directory's copies can serve.
    for (const char* const name : {"start.sh", "mes données.txt", "mon outil.sh"}) {
        fs::remove(folder / name);
    }
    EXPECT_EQ(summary_line(run_failover({"report", run_dir}), "replay"), summary_line(run, "replay"));
    expect_lost_writes_when_pasted(run);

    const ProgramRun shrunk = run_failover(
        {"shrink", run_dir, "--times", "1", "--jobs", "1", "--out", folder / "le plus petit"}, 240s);
    ASSERT_EQ(shrunk.status, 0) << shrunk;
    EXPECT_THAT(shrunk.out, HasSubstr("to 1 action"));
    expect_lost_writes_when_pasted(shrunk);
}

}  // namespace
}  // namespace failover
