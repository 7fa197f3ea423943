<?xml version="1.0"?>
<!-- With one replica, a NameNode's death loses nothing and a DataNode's disk does. -->
<configuration>
  <include file="../../../conf/examples/hdfs/cluster.xml"/>

  <property name="var.replication" value="1"/>
  <property name="recovery.timeout" value="60s"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="2"/>

  <action type="KillProcess" target="role:leader" duration="8s"/>
  <task>
    <action id="kill" type="KillProcess" service="datanode" at="10s" duration="1s"/>
    <action type="WipeData" service="datanode" target="same:kill" after="kill"/>
  </task>
</configuration>
