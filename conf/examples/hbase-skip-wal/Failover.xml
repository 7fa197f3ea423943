<?xml version="1.0"?>
<!-- Fails with lost writes: the table skips the write-ahead log, so what a RegionServer has not flushed dies
     with it. All regions are gathered on one server first, so that the server that dies holds some. -->
<configuration>
  <include file="../hbase/cluster.xml"/>

  <property name="hbase.durability" value="SKIP_WAL"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="kill a RegionServer">
    <action id="gather" type="UnbalanceRegions"/>
    <action type="KillProcess" service="regionserver" target="same:gather" after="gather" at="3s" duration="3s"/>
  </task>
</configuration>
