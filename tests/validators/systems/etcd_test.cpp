#include <tests/framework/support/workspace.hpp>

namespace failover {
namespace {

const std::string one_etcd_task = R"(
  <property name="system" value="etcd"/>
  <property name="rounds" value="1"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="var.urls" value="--listen-client-urls http://${node.address}:2379 --advertise-client-urls http://${node.address}:2379"/>)";

TEST(Etcd, ALearnerIsHealthyAndItsCopyIsCompared) {
    Workspace workspace;
    const FinishedRun run = workspace.run_config(one_etcd_task + R"(
      <action type="KillProcess" target="role:learner" duration="500ms"/>
      <property name="safety.max.nodes" value="1"/>
      <cluster lab="true"><service name="etcd" nodes="n1,n2" port="2379" ordered="true">
        <init nodes="n2">
          until etcdctl --endpoints ${n1.address}:2379 member add n2 --learner --peer-urls http://${node.address}:2380; do sleep 0.2; done
        </init>
        <start>
          members=n1=http://${n1.address}:2380 state=new
          [ ${node.name} = n1 ] || members=$members,n2=http://${n2.address}:2380 state=existing
          exec etcd --name ${node.name} ${var.urls} --initial-cluster $members --initial-cluster-state $state \
            --listen-peer-urls http://${node.address}:2380 --initial-advertise-peer-urls http://${node.address}:2380
        </start>
      </service></cluster>)");
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_THAT(to_text(run.journal("finished").at(0)), HasSubstr(R"("compared":["n1","n2"])"));
}

TEST(Etcd, ServersThatWereNeverJoinedAreNoCluster) {
    const FinishedRun run = Workspace().run_config(one_etcd_task + R"(
      <action type="KillProcess"/>
      <property name="start.timeout" value="10s"/>
      <cluster lab="true"><service name="etcd" nodes="n1,n2,n3" port="2379"><start>exec etcd ${var.urls}</start></service></cluster>)");
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, HasSubstr("not two members of one cluster"));
}

TEST(Etcd, AGatewayThatIsOffIsNamed) {
    const FinishedRun run = Workspace().run_config(one_etcd_task + R"(
      <action type="KillProcess"/>
      <property name="start.timeout" value="5s"/>
      <cluster lab="true"><service name="etcd" nodes="n1" port="2379">
        <start>exec etcd ${var.urls} --enable-grpc-gateway=false</start>
      </service></cluster>)");
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.out, HasSubstr("enable-grpc-gateway: true"));
}

}  // namespace
}  // namespace failover
