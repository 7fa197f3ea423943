// A password that equals a name or a word is not given away by its replacement, and a real one is never
// shown.
#include <failover/config/censor.hpp>

#include "inputs.hpp"

namespace failover {
namespace {

class SecretWords : public Inputs {
protected:
    static constexpr const char* variable = "FAILOVER_TEST_WORD";

    Censor censor_for(const char* password) {
        setenv(variable, password, 1);
        return Censor(Config::load(dir.configure(
            "<property name='client.password' value='${env.FAILOVER_TEST_WORD}'/><cluster>"
            "<service name='store' nodes='node-1,node-2'/></cluster><task name='kill the primary'/>")));
    }
};

TEST_F(SecretWords, NamesAndTheirPartsStay) {
    const std::string text = "store on node-1: kill the primary";
    for (const char* const password : {"store", "node", "node-1", "primary", "tore", "1"}) {
        EXPECT_EQ(censor_for(password).censored(text), text) << password;
        EXPECT_EQ(censor_for(password).censored_output(text), text) << password;
    }
    EXPECT_EQ(censor_for("tore").censored("store refused tore"), "store refused ${env.FAILOVER_TEST_WORD}");
    EXPECT_EQ(censor_for("store42").censored("AUTH store42x"), "AUTH ${env.FAILOVER_TEST_WORD}x");
    EXPECT_EQ(censor_for("7351").censored("task 1735100, pin 7351"),
              "task 1735100, pin ${env.FAILOVER_TEST_WORD}");
}

TEST_F(SecretWords, NothingThatARunWritesHasAGapWhereAWordWas) {
    std::string config = single_redis_lab() + R"(<property name="var.appendonly" value="no"/>
        <property name="client.password" value="${env.FAILOVER_TEST_WORD}"/>
        <property name="var.more" value="${env.WORD_1} ${env.WORD_2} ${env.WORD_3} ${env.WORD_4} ${env.WORD_5}"/>
        <action type="KillProcess" target="role:leader" duration="100ms"/>)";
    config.insert(config.find("appendfsync"), "requirepass ${env.FAILOVER_TEST_WORD}\n");
    const ProgramRun run =
        run_program({.argv = {built_program("failover"), "run", dir.configure(config), "--out", dir / "run"},
                     .environment = {{variable, "redis"},
                                     {"WORD_1", "fail"},
                                     {"WORD_2", "leader"},
                                     {"WORD_3", "KillProcess"},
                                     {"WORD_4", "killing"},
                                     {"WORD_5", "acknowledged"}}});
    ASSERT_EQ(run.status, 1) << run;
    EXPECT_THAT(run.err, HasSubstr("killing redis on n1 (leader)"));
    EXPECT_THAT(run.out + run.err, Not(HasSubstr("${env.")));
    for (const char* const file : {"events.jsonl", "tasks.jsonl", "result.json"}) {
        EXPECT_THAT(read_file(dir / "run" / file), Not(HasSubstr("${env."))) << file;
    }
    EXPECT_THAT(read_file(dir / "run/report.html"), HasSubstr("killing redis on n1 (leader)"));
}

TEST_F(SecretWords, AWordThatAServerEchoesIsStillConcealed) {
    setenv(variable, "secret", 1);
    const FinishedRun run = dir.run_config(
        "<cluster lab='true'><service name='a' nodes='n1' port='1'><start>echo bad "
        "${env.FAILOVER_TEST_WORD}; "
        "exit 5</start></service></cluster>");
    EXPECT_THAT(run.out, HasSubstr("bad ${env.FAILOVER_TEST_WORD}")) << run;
    EXPECT_THAT(read_file(run.dir / "report.html"), Not(HasSubstr("bad secret")));
}

}  // namespace
}  // namespace failover
