<?xml version="1.0"?>
<!-- Fails with lost writes: with forceSync=no, acknowledged writes are only in memory when all servers lose
     power. Add -D var.force.sync=yes and nothing is lost. PowerLoss needs root. -->
<configuration>
  <include file="../zookeeper/cluster.xml"/>

  <property name="var.force.sync" value="no"/>
  <property name="rounds" value="1"/>
  <property name="action.provider" value="FileActionProvider"/>

  <task name="cut the power everywhere">
    <action type="PowerLoss" target="all" at="1s" duration="500ms"/>
  </task>
</configuration>
