<?xml version="1.0"?>
<!-- Passes: the standby NameNode takes over, and each block has three replicas. For the whole range of
     faults, run it with -D action.provider=HdfsActionProvider -D rounds=20. -->
<configuration>
  <include file="cluster.xml"/>

  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="2"/>

  <task name="kill the active NameNode">
    <action type="KillProcess" service="namenode" target="role:active" duration="5s"/>
  </task>

  <task name="wipe a DataNode">
    <action id="kill" type="KillProcess" service="datanode" at="2s" duration="3s"/>
    <action type="WipeData" service="datanode" target="same:kill" after="kill"/>
  </task>
</configuration>
