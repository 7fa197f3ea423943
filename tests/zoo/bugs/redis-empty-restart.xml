<?xml version="1.0"?>
<!-- A master without persistence comes back empty before Sentinel has missed it, and its replicas copy that. -->
<configuration>
  <include file="../../../conf/examples/redis-sentinel/cluster.xml"/>
  <property name="var.appendonly" value="no"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <task name="restart the master">
    <action type="RestartProcess" target="role:leader" mode="kill"/>
  </task>
</configuration>
