<?xml version="1.0"?>
<!-- Fails with lost writes: a block has one replica, and a DataNode loses its disk. -->
<configuration>
  <include file="../hdfs/cluster.xml"/>

  <property name="var.replication" value="1"/>
  <property name="recovery.timeout" value="45s"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="wipe a DataNode">
    <action id="kill" type="KillProcess" service="datanode" at="12s" duration="3s"/>
    <action type="WipeData" service="datanode" target="same:kill" after="kill"/>
  </task>
</configuration>
