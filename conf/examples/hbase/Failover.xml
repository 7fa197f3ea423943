<?xml version="1.0"?>
<!-- Passes: the write-ahead log brings back what a killed RegionServer held in memory. For the whole range of
     faults and region operations, run it with -D action.provider=HBaseActionProvider -D rounds=30. -->
<configuration>
  <include file="cluster.xml"/>

  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="2"/>

  <task name="kill the RegionServer that holds hbase:meta">
    <action type="KillProcess" service="regionserver" target="role:meta" at="1s" duration="3s"/>
  </task>

  <task name="kill the active master, then move a region">
    <action id="kill" type="KillProcess" service="master" target="role:leader" duration="3s"/>
    <action type="MoveRegion" after="kill.end"/>
  </task>
</configuration>
