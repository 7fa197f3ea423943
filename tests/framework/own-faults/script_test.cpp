#include "troubled.hpp"

namespace failover {
namespace {

using EndlessScript = Troubled;

// From its injection on, the file `hang` is there.
constexpr const char* start_hanging =
    "<action type='Script' inject='touch mark hang' heal='rm mark' duration='100ms'/>";

TEST_F(EndlessScript, ThatInjects) {
    start("<action type='Script' inject='touch mark; sleep 600' heal='rm mark' timeout='1s'/>");
    expect_ending("inconclusive", "inject did not end in 1s");
}

TEST_F(EndlessScript, ThatHeals) {
    start(R"(<task><action id="pause" type="PauseProcess" until="end"/>
             <action type="Script" inject="touch mark" heal="test -e go || sleep 600; rm mark" duration="100ms"
                     timeout="1s"/></task>)");
    ASSERT_TRUE(campaign->wait(120s)) << said();
    EXPECT_FALSE(redis_is_paused());
    write_file(dir / "go", "");
    EXPECT_EQ(run_failover({"heal", dir / "campaign.xml"}).status, 0);
    expect_ending("error", "heal did not end in 1s; `failover heal` runs it again");
}

TEST_F(EndlessScript, ThatChecksHealth) {
    start(start_hanging + property("script.checker", "test ! -e hang || sleep 600") +
          property("script.timeout", "1s") + property("recovery.timeout", "1s"));
    expect_ending("error", "cannot tell whether the cluster is healthy: script.checker did not end in 1s");
}

TEST_F(EndlessScript, ThatIsATool) {
    start(property("rounds", "1") + property("script.tool", "trap '' TERM; sleep 600") +
          property("script.timeout", "500ms"));
    expect_ending("error", "script.tool did not end after SIGTERM in 500ms");
}

TEST_F(EndlessScript, ThatValidatesIsNoOutageOfTheCluster) {
    write_file(dir / "client.sh", R"sh(
        echo '{"model": "register"}'
        field() { rest=${line#*\"$1\":}; got=${rest%%[,\}]*}; }
        while read -r line; do
            test ! -e hang || sleep 600
            field id; id=$got; field key; value=null
            IFS='/"'; set -- $got; IFS=-; file="data/$*"; unset IFS
            case $line in
                *'"write"'*) field value; echo "$got" >>"$file" ;;
                *) test ! -e "$file" || while read -r got; do value=$got; done <"$file" ;;
            esac
            echo "{\"id\": $id, \"type\": \"ok\", \"value\": $value}"
        done)sh");
    fs::create_directory(dir / "data");
    start(start_hanging + property("script.validator", "sh client.sh") + property("client.rate", "50") +
          property("client.routing", "discover") + property("client.timeout", "500ms") +
          property("client.final.timeout", "0") + property("recovery.timeout", "3s") +
          property("budget.outage", "2s"));
    expect_ending("inconclusive", "script.validator did not answer in 1s, even once the cluster was healthy");
}

}  // namespace
}  // namespace failover
