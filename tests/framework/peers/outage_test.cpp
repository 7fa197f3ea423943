// Which network faults count as taking a service out of action.
#include <machine-failover/protocol/catalog.hpp>
#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

TEST(Outage, DependsOnWhatAFaultLeavesOfTheServicesTraffic) {
    const std::vector<std::tuple<std::string, FaultParameters, bool>> cases{
        {"NetworkDown", {}, true},
        {"NetworkLoss", {{"percent", "100"}}, true},
        {"NetworkLoss", {{"percent", "100"}, {"ports", "2379,2380"}, {"peers", "all"}}, true},
        {"NetworkLoss", {{"percent", "100"}, {"ports", "2830"}}, false},
        {"NetworkLoss", {{"percent", "100"}, {"peers", "10.77.0.99"}}, false},
        {"NetworkLoss", {{"percent", "30"}}, false},
        {"NetworkCorrupt", {{"percent", "100"}}, true},
        {"BlockPort", {}, true},
        {"BlockPort", {{"port", "2379"}}, true},
        {"BlockPort", {{"port", "2397"}}, false},
        {"NetworkFlap", {}, true},
        {"NetworkFlap", {{"down", "50ms"}}, false},
        {"Reboot", {}, true}};
    for (const auto& [name, params, expected] : cases) {
        const FaultType& type = fault_type(name);
        EXPECT_EQ(type.disables(check_parameters(type, params), 2379), expected) << name << Json(params);
    }
}

// Each fault lasts longer than the budget, so a task passes only if its outage is excused.
TEST(Outage, OfAMajorityIsExcusedWhicheverFaultCausesIt) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(R"(
        <property name="system" value="etcd"/>
        <property name="action.provider" value="FileActionProvider"/>
        <property name="policy" value="OneByOneActionPolicy"/>
        <property name="rounds" value="1"/>
        <property name="budget.outage" value="4s"/>
        <property name="action.duration" value="4500ms"/>
        <cluster lab="true">
          <service name="etcd" nodes="n1,n2,n3" port="2379">
            <start>
              etcd --name ${node.name} --data-dir data --pre-vote --heartbeat-interval 50 --election-timeout 500 \
                --listen-client-urls http://${node.address}:2379 --advertise-client-urls http://${node.address}:2379 \
                --listen-peer-urls http://${node.address}:2380 --initial-advertise-peer-urls http://${node.address}:2380 \
                --initial-cluster n1=http://${n1.address}:2380,n2=http://${n2.address}:2380,n3=http://${n3.address}:2380
            </start>
          </service>
        </cluster>
        <task name="five ways to lose a majority">
          <action id="a" type="BlockPort" target="all" at="1s"/>
          <action id="b" type="BlockPort" target="all" port="2379" after="a.end" at="1s"/>
          <action id="c" type="NetworkDelay" target="all" delay="1s" ports="2379" after="b.end" at="1s"/>
          <action id="d" type="NetworkLoss" target="n1,n2" percent="100" peers="n1,n2,n3" after="c.end" at="1s"/>
          <action id="e" type="NetworkLoss" target="n1,n2" percent="100" after="d.end"/>
        </task>)");
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_GT(run.result().at("longest_outage_ms"), 4000);
}

}  // namespace
}  // namespace failover
