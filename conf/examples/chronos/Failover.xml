<?xml version="1.0"?>
<!-- Passes, against a stand-in for Chronos: timestamps keep rising while the master is cut off or killed. -->
<configuration>
  <include file="cluster.xml"/>

  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="2"/>

  <task name="isolate the master">
    <action type="Partition" service="chronos" target="role:master" duration="5s"/>
  </task>

  <task name="kill the master">
    <action type="KillProcess" target="role:master" duration="1s"/>
  </task>
</configuration>
