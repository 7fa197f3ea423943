<?xml version="1.0"?>
<!-- A stream's leader takes messages that it cannot commit, and is then very slow to catch up as a follower. -->
<configuration>
  <include file="../../bugs/nats-vanished-stream/cluster.xml"/>

  <property name="var.sync.interval" value="always"/>
  <property name="workload" value="log"/>
  <property name="client.count" value="6"/>
  <property name="recovery.timeout" value="30s"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <action type="Partition" target="role:leader" shape="one-way" direction="in" duration="12s"/>
</configuration>
